from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("keeping", "0001_initial")]

    operations = [
        migrations.AddField(model_name="stray", name="error", field=models.TextField(default="")),
        migrations.AddField(model_name="stray", name="failed_at", field=models.DateTimeField(null=True)),
    ]
