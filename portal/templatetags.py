"""Filters and tags for every template."""

import json
from datetime import datetime

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.template import RequestContext
from django.utils.html import format_html, format_html_join

from portal.clock.zones import written
from portal.review.discussion import Mentions
from portal.review.models import Alarm, Comment
from portal.review.notifications import unread
from portal.teams.models import Role, User
from xvad_engine.durations import clock, spoken
from xvad_engine.explain.figure import ramp

register = template.Library()
register.filter("clock", clock)
register.filter("spoken", spoken)
register.filter("local", written)


@register.filter
def hour(local: datetime) -> str:
    """Django's own filters would show it in UTC."""
    return f"{local:%H:%M}"


@register.filter
def day_and_time(local: datetime | None) -> str:
    return f"{local.day} {local:%b %H:%M}" if local else ""


@register.filter
def about(number: float | None) -> str:
    return "–" if number is None else f"{number:,.0f}" if number >= 0.95 or not number else f"{number:.1g}"


@register.filter
def can(role: str, needed: str) -> bool:
    """Whether to show a control. Views enforce the same rule."""
    return Role(role).includes(Role(needed))


@register.filter
def percent(fraction: float) -> str:
    return f"{int(100 * fraction)}%"


@register.filter
def moment(when: datetime) -> str:
    exact = when.strftime("%Y-%m-%d %H:%M UTC")
    return format_html('<time datetime="{}" title="{}">{}</time>', when.isoformat(), exact, naturaltime(when))


@register.filter
def length_of(alarm: Alarm) -> str:
    seconds = max(alarm.whole_duration, 0.1)
    if alarm.start_frame == alarm.end_frame and not alarm.whole_duration:
        return "one frame"
    return f"{spoken(seconds)} long" if seconds > 120 else f"{seconds:.1f} s long"


@register.filter
def share(fraction: float | None) -> str:
    return "–" if fraction is None else f"{fraction:.1%}"


@register.filter
def points(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:+.2f}".replace("-", "−")


@register.filter
def said(comment: Comment, mentions: Mentions) -> str:
    parts = mentions.split(comment.text)
    marked = (format_html("<mark>{}</mark>", part) if n % 2 else part for n, part in enumerate(parts))
    return format_html_join("", "{}", ((part,) for part in marked))


@register.simple_tag
def bar(length: float, reach: float, signed: bool) -> str:
    """In a box 100 wide. A signed one starts from the middle."""
    width = (50 if signed else 100) * abs(length) / reach
    x = 0 if not signed else 50 if length > 0 else 50 - width
    return format_html('<rect x="{}" y="2" width="{}" height="6"/>', f"{x:.2f}", f"{width:.2f}")


@register.simple_tag
def unread_count(user: User) -> int:
    return unread(user).count()


register.simple_tag(ramp)
register.filter("json", json.dumps)


@register.simple_tag(takes_context=True)
def page_link(context: RequestContext, name: str, number: int) -> str:
    query = context.request.GET.copy()
    query[name] = str(number)
    return f"?{query.urlencode()}"
