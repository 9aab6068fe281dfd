from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Exists, F, OuterRef

from xvad_engine.trail import Extent


def extent(row: Any) -> Extent:
    trail = tuple(map(tuple, row.trail)) or ((row.start_frame, row.left, row.top, row.right, row.bottom),)
    return Extent(row.start_frame, row.end_frame, trail)


def return_notes_to_videos(apps: Apps, schema_editor: object) -> None:
    """A note on a video was counted under the alarms of its frame, and its notifications led to one."""
    alarms = apps.get_model("review", "Alarm").objects
    comments = apps.get_model("review", "Comment").objects
    for note in comments.filter(made_on=None, start_frame=F("end_frame")).exclude(text=""):
        if note.trail:
            continue
        frame = note.start_frame
        note.notifications.update(path=f"/videos/{note.video_id}?frame={frame}")
        during = alarms.filter(video=note.video_id, start_frame__lte=frame, end_frame__gte=frame)
        counting = [alarm.pk for alarm in during if extent(note).frames_with(extent(alarm))]
        alarms.filter(pk__in=counting, comment_count__gt=0).update(comment_count=F("comment_count") - 1)


def unassign_former_reviewers(apps: Apps, schema_editor: object) -> None:
    """Those who had left a team, or had become viewers, were still the assignees of its alarms."""
    judging = apps.get_model("teams", "Membership").objects.exclude(role="viewer")
    may_judge = Exists(judging.filter(user=OuterRef("assignee"), team=OuterRef("video__scene__team")))
    apps.get_model("review", "Alarm").objects.exclude(assignee=None).filter(~may_judge).update(assignee=None)


class Migration(migrations.Migration):
    dependencies = [("review", "0006_clock")]

    operations = [
        migrations.RunPython(return_notes_to_videos, migrations.RunPython.noop),
        migrations.RunPython(unassign_former_reviewers, migrations.RunPython.noop),
    ]
