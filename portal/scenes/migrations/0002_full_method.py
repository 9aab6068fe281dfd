from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models.functions import Cast, Concat


def summarise(apps: Apps, schema_editor: object) -> None:
    summary = Concat(
        Cast("cells", models.TextField()),
        models.Value(" of 64 cells can score."),
        output_field=models.TextField(),
    )
    apps.get_model("scenes", "Reference").objects.update(summary=summary)


class Migration(migrations.Migration):
    dependencies = [
        ("scenes", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="reference",
            name="is_scan",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="reference",
            name="summary",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="scene",
            name="false_alarms",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="scene",
            name="method",
            field=models.CharField(default="full", max_length=20),
        ),
        migrations.RunPython(summarise, migrations.RunPython.noop),
        migrations.RemoveField(model_name="reference", name="cells"),
    ]
