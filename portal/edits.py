"""Saving a form without undoing what somebody else has changed since the form was shown."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict

from portal.feedback import parsed
from xvad_engine.errors import InputError

Values = Mapping[str, Any]


class Edit:
    """What a form's user changed, beside what is saved now.

    The form carries the values that it was shown with, as JSON in a hidden field called `shown`. All values
    are as the form writes them: text, or lists and dictionaries of text. Make an `Edit` while holding the
    lock under which it is saved. If it is refused, show the form again with `values`, and `saved` as `shown`.
    """

    def __init__(self, posted: QueryDict, typed: Values, saved: Values) -> None:
        self.saved = saved
        self._shown = {**saved, **parsed("The form", posted.get("shown", "{}"), dict[str, Any])}
        self.changes = {name: value for name, value in typed.items() if value != self._shown[name]}

    @property
    def values(self) -> dict[str, Any]:
        """The saved values, with the user's changes laid over them."""
        return {**self.saved, **self.changes}

    def refuse_conflicts(self, labels: Mapping[str, str]) -> None:
        """Raise an error that names each field which both the user and somebody else have changed."""
        conflicts = [
            name for name, value in self.changes.items() if self.saved[name] not in (self._shown[name], value)
        ]
        if conflicts:
            subject = ", ".join(self._described(labels[name], self.saved[name]) for name in conflicts)
            cause = "somebody changed this while your page was open, so nothing was saved"
            raise InputError(subject, cause, "Save again to replace their change with yours")

    @staticmethod
    def _described(label: str, value: object) -> str:
        is_short_text = isinstance(value, str) and "\n" not in value
        return f"{label} (now “{value}”)" if value and is_short_text else label
