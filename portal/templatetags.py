"""Filters and tags for every template."""

from datetime import datetime

from django import template
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.template import RequestContext
from django.utils.html import format_html

from portal.review.models import Alarm
from portal.teams.models import Role
from xvad_engine.durations import clock

register = template.Library()
register.filter("clock", clock)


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
    return "one frame" if alarm.start_frame == alarm.end_frame else f"{max(alarm.duration, 0.1):.1f} s long"


@register.simple_tag(takes_context=True)
def page_link(context: RequestContext, name: str, number: int) -> str:
    query = context.request.GET.copy()
    query[name] = str(number)
    return f"?{query.urlencode()}"
