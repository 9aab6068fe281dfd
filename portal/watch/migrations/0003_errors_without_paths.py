"""A folder's error began with its path on the server, which only owners may see."""

from typing import Any

from django.db import migrations

CAUSE = " can't be read: "


def remove_paths(apps: Any, schema_editor: Any) -> None:
    for folder in apps.get_model("watch", "Folder").objects.filter(error__contains=CAUSE):
        folder.error = f"The folder{CAUSE}{folder.error.rpartition(CAUSE)[2]}"
        folder.save(update_fields=["error"])


class Migration(migrations.Migration):
    dependencies = [("watch", "0002_attempts")]

    operations = [migrations.RunPython(remove_paths, migrations.RunPython.noop)]
