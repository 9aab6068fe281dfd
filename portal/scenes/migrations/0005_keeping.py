import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenes", "0004_subjects"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="scene",
            name="binned_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="scene",
            name="binned_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="scene",
            name="retention_days",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="video",
            name="binned_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="video",
            name="binned_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="restored_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="video",
            name="stored_bytes",
            field=models.PositiveBigIntegerField(null=True),
        ),
    ]
