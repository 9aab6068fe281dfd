from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_workbench"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("fit", "Fitting"),
                            ("score", "Scoring"),
                            ("trial", "Trying a reference"),
                            ("study", "Running the paper's studies"),
                            ("demo", "Drawing the demo footage"),
                            ("extract", "Measuring motion"),
                            ("search", "Searching"),
                            ("copy", "Making a copy for browsers"),
                            ("index", "Counting frames"),
                            ("label", "Labelling objects"),
                        ],
                        max_length=10,
                    ),
                ),
                ("outcome", models.CharField(max_length=20)),
                ("bucket", models.PositiveSmallIntegerField()),
                ("count", models.PositiveBigIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "outcome", "bucket"), name="one_tally")
                ],
            },
        ),
    ]
