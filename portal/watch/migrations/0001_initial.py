import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("scenes", "0006_clock"),
    ]

    operations = [
        migrations.CreateModel(
            name="Folder",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                ("match", models.CharField(default="*", max_length=255)),
                (
                    "purpose",
                    models.CharField(
                        choices=[("train", "normal footage"), ("test", "footage to search")], max_length=5
                    ),
                ),
                ("fps", models.FloatField(null=True)),
                ("in_place", models.BooleanField()),
                ("settle_seconds", models.FloatField()),
                ("looked_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(default="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "scene",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="folders", to="scenes.scene"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Arrival",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.TextField()),
                ("name", models.CharField(max_length=255)),
                ("size", models.PositiveBigIntegerField()),
                ("written_at", models.DateTimeField()),
                ("starts_at", models.DateTimeField(null=True)),
                (
                    "stage",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("taken", "Taken"), ("failed", "Failed")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("steady_since", models.DateTimeField()),
                ("due_at", models.DateTimeField(null=True)),
                ("error", models.TextField(default="")),
                ("sha256", models.CharField(default="", max_length=64)),
                (
                    "scene",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="arrivals",
                        to="scenes.scene",
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="scenes.video",
                    ),
                ),
                (
                    "folder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="arrivals",
                        to="watch.folder",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="folder",
            constraint=models.UniqueConstraint(
                fields=("scene", "path", "match"), name="one_watch_per_folder"
            ),
        ),
        migrations.AddIndex(
            model_name="arrival",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="arrivals_due"
            ),
        ),
        migrations.AddIndex(
            model_name="arrival",
            index=models.Index(fields=["stage", "scene"], name="arrivals_by_stage"),
        ),
        migrations.AddIndex(
            model_name="arrival",
            index=models.Index(fields=["scene", "written_at"], name="arrivals_by_time"),
        ),
        migrations.AddIndex(
            model_name="arrival",
            index=models.Index(fields=["scene", "sha256"], name="arrivals_by_hash"),
        ),
        migrations.AddConstraint(
            model_name="arrival",
            constraint=models.UniqueConstraint(fields=("scene", "path"), name="one_arrival_per_file"),
        ),
    ]
