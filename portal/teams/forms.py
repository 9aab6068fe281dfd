from django import forms
from django.contrib.auth.password_validation import validate_password

from portal.teams.models import Role, User
from portal.text import NAME_LIMIT


class JoinForm(forms.Form):
    name = forms.CharField(
        label="Your name",
        max_length=NAME_LIMIT,
        widget=forms.TextInput({"autocomplete": "name", "autofocus": True}),
    )
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "email"}))
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_email(self) -> str:
        email = self.cleaned_data["email"].lower()
        if User.objects.filter(email=email).exists():
            raise forms.ValidationError(
                "This address already has an account. Sign in to accept the invitation."
            )
        return email

    def new_user(self) -> User:
        user = User(email=self.cleaned_data["email"], name=self.cleaned_data["name"])
        user.set_password(self.cleaned_data["password"])
        return user


class FirstAccountForm(JoinForm):
    team = forms.CharField(label="Team name", max_length=NAME_LIMIT, initial="My team")
    demo = forms.BooleanField(
        label="Add a demo scene, to see an alarm right away", required=False, initial=True
    )


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=Role)


class TokenForm(forms.Form):
    days = forms.IntegerField(label="The token's lifetime", required=False, min_value=1, max_value=3650)
