from typing import Any

from django.db import migrations, models


def fill(apps: Any, editor: object) -> None:
    alarms = apps.get_model("review", "Alarm").objects.exclude(subject="").order_by("subject")
    for scene in apps.get_model("scenes", "Scene").objects.all():
        scene.subjects = list(alarms.filter(video__scene=scene).values_list("subject", flat=True).distinct())
        scene.save(update_fields=["subjects"])


class Migration(migrations.Migration):
    dependencies = [("scenes", "0003_workbench"), ("review", "0005_list_indexes")]

    operations = [
        migrations.AddField(model_name="scene", name="subjects", field=models.JSONField(default=list)),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
