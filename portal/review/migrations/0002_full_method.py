from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0001_initial"),
        ("scenes", "0002_full_method"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="alarm",
            name="one_alarm_per_start",
        ),
        migrations.AddField(
            model_name="alarm",
            name="slot",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddConstraint(
            model_name="alarm",
            constraint=models.UniqueConstraint(
                fields=("result", "start_frame", "slot"), name="one_alarm_per_slot"
            ),
        ),
    ]
