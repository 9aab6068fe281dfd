"""backup and restore."""

from pathlib import Path

import click

from xvad_cli.options import PATH
from xvad_cli.server import data_option
from xvad_engine.errors import printable

COUNTED = {
    "teams.user": "account",
    "scenes.scene": "scene",
    "scenes.video": "video",
    "review.comment": "comment",
}


@click.command()
@click.argument("file", type=PATH)
@data_option
def backup(file: Path, data: Path | None) -> None:
    """Write the whole installation to a new zip FILE. The portal can stay running."""
    from xvad_cli import startup
    from xvad_cli.console import Console

    startup.open_installation(data, startup.connect)  # not migrated, so it can be saved before an upgrade

    from portal.keeping.backup import back_up

    with Console() as console:
        console.begin("Backing up")
        counts = back_up(file, console)
        console.clear()
        click.echo(printable(f"{file} holds {_said(counts)}."))


@click.command()
@click.argument("file", type=PATH)
@data_option
def restore(file: Path, data: Path | None) -> None:
    """Fill an empty installation, which must be stopped, from a backup FILE."""
    from xvad_cli import startup
    from xvad_cli.console import Console

    startup.open_installation(data, startup.connect)

    from portal.keeping import restoring

    with Console() as console:
        console.begin("Restoring")
        counts = restoring.restore(file, console)
        console.clear()
        click.echo(f"Restored {_said(counts)}.")


def _said(counts: dict[str, int]) -> str:
    return ", ".join(
        f"{counts[label]:,} {name}{'s' * (counts[label] != 1)}" for label, name in COUNTED.items()
    )
