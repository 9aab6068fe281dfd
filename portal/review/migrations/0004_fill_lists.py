from django.apps.registry import Apps
from django.db import migrations


def fill(apps: Apps, schema_editor: object) -> None:
    """What lists now read from columns. An alarm with no look is a group of its own."""
    Alarm, Comment = apps.get_model("review", "Alarm"), apps.get_model("review", "Comment")
    for alarm in Alarm.objects.iterator():
        comments = Comment.objects.filter(
            video=alarm.video_id,
            start_frame__lte=alarm.end_frame,
            end_frame__gte=alarm.start_frame,
            left__lt=alarm.right,
            right__gt=alarm.left,
            top__lt=alarm.bottom,
            bottom__gt=alarm.top,
        )
        Alarm.objects.filter(pk=alarm.pk).update(
            cause=alarm.details.get("cause", ""),
            rarity=(alarm.details.get("rarity") or {}).get("hours", 0),
            group=alarm.pk,
            comment_count=comments.count(),
        )
    for job in apps.get_model("jobs", "Job").objects.filter(kind="fit"):
        job.params["recipe"] = {"false_alarms": job.params.pop("false_alarms", None)}
        job.save(update_fields=["params"])
        fitted = apps.get_model("scenes", "Reference").objects.filter(file__endswith=f"/{job.pk}.xvad")
        fitted.update(recipe_json=job.params["recipe"])


class Migration(migrations.Migration):
    dependencies = [("review", "0003_workbench"), ("jobs", "0002_workbench"), ("scenes", "0003_workbench")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
