from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenes", "0006_clock"),
    ]

    operations = [
        migrations.AddField(
            model_name="scene",
            name="name_zone",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.AddField(
            model_name="video",
            name="typed_start",
            field=models.CharField(default="", max_length=32),
        ),
    ]
