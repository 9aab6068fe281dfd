import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0005_list_indexes"),
        ("scenes", "0006_clock"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="alarm",
            name="alarms_by_standing",
        ),
        migrations.RemoveIndex(
            model_name="alarm",
            name="alarms_by_verdict",
        ),
        migrations.RemoveIndex(
            model_name="alarm",
            name="alarms_by_group",
        ),
        migrations.AddField(
            model_name="alarm",
            name="after",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="alarm",
            name="before",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="alarm",
            name="clock",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="alarm",
            name="continues",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="parts",
                to="review.alarm",
            ),
        ),
        migrations.AddField(
            model_name="alarm",
            name="lead",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="alarm",
            name="listed",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="alarm",
            name="withdrawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="alarm",
            index=models.Index(
                fields=[
                    "reference",
                    "verdict",
                    "video",
                    "assignee",
                    "cause",
                    "subject",
                    "listed",
                    "clock",
                    "start_time",
                    "duration",
                ],
                name="alarms_by_standing",
            ),
        ),
        migrations.AddIndex(
            model_name="alarm",
            index=models.Index(
                fields=[
                    "verdict",
                    "-rarity",
                    "-score",
                    "-duration",
                    "id",
                    "reference",
                    "video",
                    "group",
                    "listed",
                ],
                name="alarms_by_verdict",
            ),
        ),
        migrations.AddIndex(
            model_name="alarm",
            index=models.Index(
                fields=["group", "-rarity", "-score", "-duration", "verdict", "reference", "video", "listed"],
                name="alarms_by_group",
            ),
        ),
        migrations.AddIndex(
            model_name="alarm",
            index=models.Index(
                condition=models.Q(("clock__isnull", False)), fields=["clock"], name="alarms_by_clock"
            ),
        ),
    ]
