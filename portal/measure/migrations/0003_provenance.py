import hashlib
import json
from typing import Any

from django.db import migrations, models


def date_studies(apps: Any, schema_editor: object) -> None:
    """Give each scene's latest study its basis, if its labels have not changed since."""
    for scene in apps.get_model("scenes", "Scene").objects.filter(studies__isnull=False).distinct():
        study = scene.studies.order_by("pk").last()
        job = scene.jobs.filter(kind="study", state="succeeded").order_by("pk").last()
        labels = apps.get_model("measure", "Labels").objects.filter(
            video__scene=scene, video__purpose="test", video__binned_at=None
        )
        if job and labels.count() == study.videos and not labels.filter(created_at__gt=study.created_at):
            truths = {row.video_id: row.truths_json for row in labels}
            text = json.dumps([sorted(job.params["videos"]), truths], sort_keys=True)
            study.basis = hashlib.sha256(text.encode()).hexdigest()
            study.save()


class Migration(migrations.Migration):
    dependencies = [("measure", "0002_label_drafts"), ("scenes", "0006_clock"), ("jobs", "0003_keeping")]

    operations = [
        migrations.AddField(
            model_name="labels", name="upload", field=models.PositiveBigIntegerField(default=0)
        ),
        migrations.AddField(
            model_name="study", name="basis", field=models.CharField(default="", max_length=64)
        ),
        migrations.RunPython(date_studies, migrations.RunPython.noop),
    ]
