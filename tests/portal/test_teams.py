import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from portal.hooks.models import Webhook
from portal.jobs.requests import request_demo
from portal.teams.accounts import add_user
from portal.teams.invitations import invite_first_account
from portal.teams.models import Invitation, Role, Team, Token, User
from tests.support.server import PASSWORD
from xvad_cli.main import main
from xvad_engine import InputError

NEWCOMER = {"name": "Newcomer", "email": "New@Example.org", "password": PASSWORD}


def link_for(people, team, role="reviewer"):
    return re.search(r"/join/\w+", people.owner.submit(f"/teams/{team.pk}/invite", role=role))[0]


def test_the_first_link_makes_one_owner_and_offers_the_demo():
    old, link = invite_first_account(), invite_first_account()
    assert Client().get(old).status_code == 404
    response = Client().post(link, NEWCOMER | {"team": "Site", "demo": "on"}, follow=True)
    assert "Drawing the demo footage" in response.text
    member = User.objects.get().memberships.get()
    assert (member.user.email, member.team.name, member.role) == ("new@example.org", "Site", "owner")
    assert Client().get(link).status_code == 404
    assert invite_first_account() is None


def test_the_first_link_dies_once_any_account_exists():
    link = invite_first_account()
    add_user("admin@example.org", PASSWORD, "Site", Role.OWNER)
    assert Client().post(link, NEWCOMER | {"team": "Mine"}).status_code == 404


def test_a_demo_made_before_any_account_goes_to_the_first_one():
    scene = request_demo(Team.objects.create(name="My team"), None)
    first, second = (add_user(f"{team}@example.org", PASSWORD, team, Role.OWNER)[0] for team in "AB")
    assert list(first.memberships.get().team.scenes.all()) == [scene]
    assert not second.memberships.get().team.scenes.exists()


def test_an_invitation_admits_one_person_with_its_role(people, team):
    link = link_for(people, team)
    assert link.removeprefix("/join/") not in str(list(Invitation.objects.values()))
    assert "too common" in Client().post(link, NEWCOMER | {"password": "password"}).text
    assert "already has an account" in Client().post(link, NEWCOMER | {"email": "VIEWER@example.org"}).text
    assert Client().post(link, NEWCOMER).status_code == 302
    assert team.memberships.get(user__email="new@example.org").role == "reviewer"
    assert Client().post(link, NEWCOMER | {"email": "second@example.org"}).status_code == 404


def test_an_account_can_accept_and_is_never_demoted_by_it(people, team):
    people.stranger.submit(link_for(people, team))
    people.editor.submit(link_for(people, team))
    roles = dict(team.memberships.values_list("user__email", "role"))
    assert (roles["stranger@example.org"], roles["editor@example.org"]) == ("reviewer", "editor")


@pytest.mark.parametrize("member", ["owner", "reviewer"])
def test_a_member_who_gains_nothing_by_an_invitation_leaves_it_unspent(people, team, member):
    link = link_for(people, team)
    person = getattr(people, member)
    pages = [person.submit(link), person.page(link)]
    assert Client().post(link, NEWCOMER).status_code == 302
    assert team.memberships.get(user__email="new@example.org").role == "reviewer"
    assert all("still works for someone else" in page for page in pages)


def test_a_used_invitation_leads_its_user_to_the_portal_and_admits_nobody_else(people, team):
    link = link_for(people, team)
    newcomer = Client()
    newcomer.post(link, NEWCOMER)
    assert newcomer.get(link).url == "/"
    assert people.stranger.browser.post(link).status_code == 404
    assert "If you have joined with it already" in Client().get(link).text
    assert "No invitations are open" in people.owner.page(f"/teams/{team.pk}")
    assert people.owner.api.delete(f"/api/v1/invitations/{Invitation.objects.get().pk}").status_code == 404

    people.owner.submit(f"/members/{team.memberships.get(user__email='new@example.org').pk}/remove")
    assert "You are in no team" in newcomer.post(link, follow=True).text


@pytest.mark.parametrize(
    ("path", "fields", "model", "pattern"),
    [
        ("/account/tokens", {"name": "cron"}, Token, "xvad_[0-9a-f]{48}"),
        ("/teams/{}/invite", {"role": "viewer"}, Invitation, "/join/[0-9a-f]{48}"),
        (
            "/teams/{}/webhooks/add",
            {"url": "http://localhost:9/", "events": "job.finished"},
            Webhook,
            "whsec_",
        ),
    ],
    ids=["token", "invitation", "webhook"],
)
def test_a_new_secret_is_shown_once_after_a_redirect(people, team, path, fields, model, pattern):
    browser = people.owner.browser
    browser.get("/account")  # which sets the CSRF cookie
    form = fields | {"csrfmiddlewaretoken": "of one page"}
    before = model.objects.count()
    answer = browser.post(path.format(team.pk), form)
    assert answer.status_code == 302
    stored = [*model.objects.values(), *(session.get_decoded() for session in Session.objects.all())]
    assert not re.search(pattern, f"{stored} {answer.cookies} {answer.url}")

    elsewhere = Client()
    elsewhere.force_login(people.owner.user)
    elsewhere.cookies.update(answer.cookies)
    assert "Copy it now" not in elsewhere.get(answer.url).text

    shown = browser.get(answer.url)
    (secret,) = re.findall(f'value="(.*{pattern}.*?)"', shown.text)
    assert "no-store" in shown["Cache-Control"]
    assert secret not in browser.get(answer.url).text

    # The second press of a double click drops the page that the first one led to.
    assert secret in browser.post(path.format(team.pk), form, follow=True).text
    assert model.objects.count() == before + 1


def test_links_end_when_they_expire_are_revoked_or_their_owner_steps_down(people, team):
    expired = link_for(people, team)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    revoked = link_for(people, team)
    people.owner.submit(f"/invitations/{Invitation.objects.latest('pk').pk}/revoke")
    orphaned = link_for(people, team)
    assert [Client().get(link).status_code for link in (expired, revoked, orphaned)] == [404, 404, 200]
    people.owner.submit(f"/members/{people.editor.user.memberships.get().pk}/role", role="owner")
    people.owner.submit(f"/members/{people.owner.user.memberships.get().pk}/remove")
    assert Client().get(orphaned).status_code == 404


def test_a_team_keeps_its_last_owner(people):
    member = people.owner.user.memberships.get()
    assert "the only owner" in people.owner.submit(f"/members/{member.pk}/role", role="viewer")
    assert "the only owner" in people.owner.submit(f"/members/{member.pk}/remove")
    assert people.owner.user.memberships.get().role == "owner"


def test_removing_a_member_ends_their_access(people, scene):
    people.owner.submit(f"/members/{people.editor.user.memberships.get().pk}/remove")
    assert people.editor.get(f"/scenes/{scene.pk}").status_code == 404
    assert "You are in no team" in people.editor.page("/")


def test_only_owners_start_teams_and_names_are_unique(people):
    assert people.editor.browser.post("/teams", {"name": "Mine"}).status_code == 403
    assert "already a team of that name" in people.owner.submit("/teams", name="elsewhere")
    people.owner.submit("/teams", name="Depot")
    assert people.owner.user.memberships.get(team__name="Depot").role == "owner"


def test_signing_in_and_changing_a_password(people):
    client = Client()
    assert (
        "not correct"
        in client.post("/accounts/login/", {"login": "owner@example.org", "password": "no"}).text
    )
    assert client.post("/accounts/login/", {"login": "Owner@Example.org", "password": PASSWORD}).url == "/"
    change = {"oldpassword": PASSWORD, "password1": "another long one", "password2": "another long one"}
    assert client.post("/accounts/password/", change, follow=True).status_code == 200
    assert User.objects.get(email="owner@example.org").check_password("another long one")
    assert Client().get("/accounts/signup/").status_code == 404


def test_guessing_passwords_is_stopped(people):
    for _ in range(6):
        Client().post("/accounts/login/", {"login": "owner@example.org", "password": "a guess"})
    response = Client().post("/accounts/login/", {"login": "owner@example.org", "password": PASSWORD})
    assert "Too many failed login attempts" in response.text


def test_a_token_is_shown_once_stored_hashed_and_revocable_only_by_its_user(people):
    secret = re.search(r"xvad_[0-9a-f]+", people.viewer.submit("/account/tokens", name="cron"))[0]
    assert secret not in people.viewer.page("/account") + str(list(Token.objects.values()))
    client, revoke = (
        Client(headers={"Authorization": f"Bearer {secret}"}),
        f"/account/tokens/{Token.objects.get(name='cron').pk}/revoke",
    )
    assert people.owner.browser.post(revoke).status_code == 404
    assert client.get("/api/v1/scenes").status_code == 200
    people.viewer.submit(revoke)
    assert client.get("/api/v1/scenes").status_code == 401


def test_a_token_ends_when_it_expires(people, monkeypatch):
    secret = re.search(r"xvad_[0-9a-f]+", people.viewer.submit("/account/tokens", name="cron", days=7))[0]
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    made = timezone.now()
    for hours, status in ((7 * 24 - 1, 200), (7 * 24, 401)):
        monkeypatch.setattr(timezone, "now", lambda hours=hours: made + timedelta(hours=hours))
        assert client.get("/api/v1/scenes").status_code == status
    assert people.viewer.get("/scenes").status_code == 200
    assert "Expired" in people.viewer.page("/account")
    for days in ("0", "soon", "9" * 30):
        assert "lifetime" in people.viewer.submit("/account/tokens", name="bad", days=days)
    assert not Token.objects.filter(name="bad").exists()


def test_adduser_ends_tokens_only_when_it_changes_the_password(people, team, monkeypatch):
    def adduser(password, *options):
        arguments = [
            "adduser",
            "viewer@example.org",
            "--team",
            "Site",
            "--role",
            "viewer",
            "--password-stdin",
        ]
        return CliRunner().invoke(main, [*arguments, *options], input=password).stdout.splitlines()

    monkeypatch.setattr("xvad_cli.startup.open_installation", lambda data: None)
    assert len(adduser(PASSWORD)) == 1
    assert people.viewer.get("/scenes").status_code == 200
    said = adduser("another long password", "--token")
    assert people.viewer.get("/scenes").status_code == 401
    assert said[1] == "The new password ended 1 API token."
    assert Client(headers={"Authorization": f"Bearer {said[-1]}"}).get("/api/v1/scenes").status_code == 200
    assert "had 1 API token ended by a password reset" in people.owner.page(f"/teams/{team.pk}/audit")

    adduser("another long password", "--token", "--token-days", "2")
    assert (Token.objects.latest("pk").expires_at - timezone.now()).days == 1


@pytest.mark.parametrize(("email", "password"), [("not an address", PASSWORD), ("a@example.org", "short")])
def test_adduser_refuses_bad_input_and_stores_nothing(email, password):
    with pytest.raises(InputError):
        add_user(email, password, "Site", Role.OWNER)
    assert not User.objects.exists()
