from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("watch", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="arrival",
            name="attempts",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
