from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenes", "0005_keeping"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="reference",
            name="false_alarms_a_day",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="reference",
            name="periods",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="result",
            name="basis",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="scene",
            name="metadata_clock",
            field=models.CharField(
                choices=[
                    ("", "Don't use it: it may be when the file was exported"),
                    ("utc", "It is when the recording began, in UTC"),
                    ("local", "It is when the recording began, in the camera's time"),
                ],
                default="",
                max_length=5,
            ),
        ),
        migrations.AddField(
            model_name="scene",
            name="name_pattern",
            field=models.CharField(default="", max_length=120),
        ),
        migrations.AddField(
            model_name="scene",
            name="periods",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="scene",
            name="time_zone",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="video",
            name="awaits_score",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="video",
            name="gaps",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="video",
            name="lies_at",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="video",
            name="start_problem",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="video",
            name="start_source",
            field=models.CharField(
                choices=[("name", "its name"), ("metadata", "its metadata"), ("person", "a person")],
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="started_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="video",
            name="stated_start",
            field=models.CharField(max_length=32, null=True),
        ),
        migrations.AddField(
            model_name="video",
            name="written_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(fields=["scene", "started_at"], name="videos_by_start"),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                condition=models.Q(("awaits_score", True)), fields=["scene"], name="videos_to_score"
            ),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                condition=models.Q(("purpose", "train"), ("binned_at__isnull", False), _connector="OR"),
                fields=["id"],
                name="videos_unsearched",
            ),
        ),
    ]
