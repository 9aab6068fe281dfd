"""Finding the teammates whom a comment names."""

import json
import re
from collections import defaultdict

from portal.teams.models import User

ANY_MENTION = re.compile(r"(?<!\w)@\w(?:[\w@.+-]*\w)?")


class Mentions:
    """A teammate is mentioned by @ and their name, their address, or its first part. The longest wins.

    A first name is enough where it can mean nobody else.
    """

    def __init__(self, team_id: int) -> None:
        self.members = list(User.objects.filter(memberships__team=team_id).order_by("name", "email"))
        named = defaultdict[str, list[User]](list)
        first_named = defaultdict[str, list[User]](list)
        for member in self.members:
            for name in {member.name.lower(), member.email, member.email.partition("@")[0]} - {""}:
                named[name].append(member)
            if member.name:
                first_named[member.name.lower().partition(" ")[0]].append(member)
        self._named = {name: users for name, users in first_named.items() if len(users) == 1} | named
        names = "|".join(map(re.escape, sorted(self._named, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<!\w)(@(?:{names}))(?![\w@]|[.-]\w)", re.IGNORECASE)

    def people_json(self) -> str:
        """Return what the comment box needs to complete names."""
        return json.dumps(
            [{"name": each.name, "email": each.email, "mention": self._for(each)} for each in self.members]
        )

    def split(self, text: str) -> list[str]:
        """Return plain text and mentions, by turns."""
        return self._pattern.split(text)

    def people(self, text: str) -> set[User]:
        return {user for name in self.split(text)[1::2] for user in self._named.get(name[1:].lower(), [])}

    def unmatched(self, text: str) -> list[str]:
        """Return what looks like a mention in the text, but tells nobody."""
        rest = self._pattern.sub(lambda found: " " if self.people(found[0]) else found[0], text)
        return list(dict.fromkeys(ANY_MENTION.findall(rest)))

    def _for(self, member: User) -> str:
        """Return a mention that tells this member and nobody else."""
        by_name = f"@{member.name}"
        return by_name if self.people(by_name) == {member} else f"@{member.email}"
