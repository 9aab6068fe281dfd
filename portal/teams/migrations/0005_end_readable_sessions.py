"""Sessions are encrypted from here on. Earlier ones may hold a readable two-factor key, so they end."""

from django.apps.registry import Apps
from django.db import migrations


def end_sessions(apps: Apps, schema_editor: object) -> None:
    apps.get_model("sessions", "Session").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("teams", "0004_endings_and_email_problems"), ("sessions", "0001_initial")]

    operations = [migrations.RunPython(end_sessions, migrations.RunPython.noop)]
