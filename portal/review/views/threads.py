"""The discussion that an alarm's page and a video's page both show."""

from typing import Any

from django.db.models import Q

from portal.access import Request
from portal.review import discussion
from portal.review.mentions import Mentions
from portal.review.models import Comment
from portal.review.notifications import unread


def show_threads(request: Request, team_id: int, comments: list[Comment]) -> dict[str, Any]:
    """Return the context of `_discussion.html`, and mark what the page shows as read.

    A resolved thread is unfolded if it holds a comment that the user has been called to and has not read.
    A page's own refresh reads nothing, since nobody may be looking at it.
    """
    called_to = _mark_read(request, comments) if "X-Refresh" not in request.headers else set()
    mentions = Mentions(team_id)
    own = [comment for comment in comments if comment.author == request.user]
    return {
        "threads": discussion.threads(comments),
        "unfolded": {each.parent_id or each.pk for each in comments if each.pk in called_to},
        "mentions": mentions,
        "unmatched": [(each, names) for each in own if (names := mentions.unmatched(each.text))],
    }


def _mark_read(request: Request, comments: list[Comment]) -> set[int | None]:
    """Mark the notifications about this page and these comments as read, and return their comments' ids."""
    here = Q(comment__in=comments) | Q(comment=None, path=request.path)
    news = dict(unread(request.user).filter(here).values_list("pk", "comment"))
    request.user.notifications.filter(pk__in=news).update(is_read=True)
    return set(news.values())
