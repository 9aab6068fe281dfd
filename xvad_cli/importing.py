"""import."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from xvad_cli.options import fps_option, videos_argument
from xvad_cli.server import data_option
from xvad_engine.errors import InputError, printable

if TYPE_CHECKING:
    from portal.scenes.models import Scene


@click.command("import")
@videos_argument
@click.option("--scene", required=True, help="Its name. With --team, it is created if need be.")
@click.option("--team", help="Needed for a new scene, or where several teams have one of that name.")
@click.option("--purpose", required=True, type=click.Choice(["train", "test"]), help="Normal, or to search.")
@fps_option
@data_option
def import_footage(
    videos: tuple[Path, ...], scene: str, team: str | None, purpose: str, fps: float | None, data: Path | None
) -> None:
    """Copy footage that is on this machine into a scene of the portal."""
    from xvad_cli import startup
    from xvad_cli.console import Console
    from xvad_engine.video.find import find_footage

    startup.open_installation(data)

    from portal import scratch
    from portal.scenes.adding import add_video, twin_notice
    from portal.scenes.models import Purpose

    scratch.claim()
    with Console() as console:
        if not (found := find_footage(videos, fps, console)):
            return
        target = _scene(scene, team)
        for footage in found:
            console.begin(footage.name)
            try:
                video, new = add_video(target, None, footage, Purpose(purpose), console)
            except InputError as error:
                console.skip(error)
                continue
            console.clear()
            click.echo(printable(f"{video}: {'added to' if new else 'already in'} {target}"))
            if new and (notice := twin_notice(video)):
                console.note(notice)


def _scene(name: str, team_name: str | None) -> "Scene":
    from portal.scenes.manage import create_scene
    from portal.scenes.models import Scene
    from portal.teams.models import Team
    from portal.text import clean_name

    scenes, team = Scene.objects.filter(name__iexact=clean_name("--scene", name)), None
    if team_name is not None:
        if not (team := Team.objects.filter(name__iexact=clean_name("--team", team_name)).first()):
            raise InputError(team_name, "there is no such team", "Check its name, and --data")
        scenes = scenes.filter(team=team)
    if scenes.count() > 1:
        raise InputError(name, "several scenes have this name", "Name its --team, or rename one of them")
    if found := scenes.first():
        return found
    if team is None:
        raise InputError(
            name, "there is no such scene", "Check its name and --data, or add --team to create it"
        )
    return create_scene(team, None, name)
