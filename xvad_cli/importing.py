"""import and watched."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xvad_cli.options import fps_option, videos_argument
from xvad_cli.server import data_option
from xvad_engine.errors import InputError, printable

if TYPE_CHECKING:
    from collections.abc import Callable

    from portal.scenes.models import Purpose, Scene

NAMES_SHOWN = 3


@click.command("import")
@videos_argument
@click.option("--scene", required=True, help="Its name. With --team, it is created if need be.")
@click.option("--team", help="Needed for a new scene, or where several teams have one of that name.")
@click.option(
    "--purpose",
    type=click.Choice(["train", "test"]),
    help="Normal, or to search. With --watch, test by default.",
)
@fps_option
@click.option("--time-zone", help="Set the scene's, such as Europe/Berlin.")
@click.option("--name-pattern", help="Set how the scene reads a start from a name, such as %Y%m%d_%H%M%S.")
@click.option("--name-zone", help="Set the time zone of the names if it is not the camera's, such as UTC.")
@click.option(
    "--watch", is_flag=True, help="Have the workers take what is in these folders, now and from now on."
)
@click.option(
    "--match", metavar="GLOB", help="With --watch: only files with such a name or path, as in 'ch01_*'."
)
@click.option(
    "--in-place", is_flag=True, default=None, help="With --watch: read files where they lie, and copy none."
)
@click.option(
    "--settle",
    "settle_seconds",
    type=click.FloatRange(0, 86400),
    metavar="SECONDS",
    help="With --watch: for how long a file must have stopped growing.  [default: 30]",
)
@data_option
def import_footage(
    videos: tuple[Path, ...],
    scene: str,
    team: str | None,
    purpose: str | None,
    fps: float | None,
    time_zone: str | None,
    name_pattern: str | None,
    name_zone: str | None,
    watch: bool,
    data: Path | None,
    **watching: Any,
) -> None:
    """Copy footage that is on this machine into a scene of the portal, or have a folder watched for more."""
    from xvad_cli import startup
    from xvad_engine.limits import check_rate

    watching = {name: value for name, value in watching.items() if value is not None}
    if not watch and (watching or not purpose):
        raise click.UsageError(
            "--match, --in-place and --settle need --watch." if watching else "Missing option '--purpose'."
        )
    check_rate("--fps", fps)
    startup.open_installation(data)

    from django.db import transaction

    from portal.clock.manage import change_clock
    from portal.scenes.models import Purpose

    @transaction.atomic
    def target() -> "Scene":
        found = _scene(scene, team)
        change_clock(found, None, time_zone=time_zone, name_pattern=name_pattern, name_zone=name_zone)
        return found

    if watch:
        _watch(videos, target, purpose=Purpose(purpose or "test"), fps=fps, **watching)
    else:
        _copy(videos, target, Purpose(purpose or ""), fps)


def _copy(
    videos: tuple[Path, ...], target: "Callable[[], Scene]", purpose: "Purpose", fps: float | None
) -> None:
    from portal import scratch
    from portal.scenes.adding import add_video, twin_notice
    from xvad_cli.console import Console
    from xvad_engine.video.find import find_footage

    scratch.claim()
    with Console() as console:
        if not (found := find_footage(videos, fps, console)):
            return
        scene = target()
        for footage in found:
            console.begin(footage.name)
            try:
                video, new = add_video(scene, None, footage, purpose, console)
            except InputError as error:
                console.skip(error)
                continue
            console.clear()
            click.echo(printable(f"{video}: {'added to' if new else 'already in'} {scene}"))
            for notice in filter(
                None, [twin_notice(video), video.start_problem and f"{video}: {video.start_problem}"] * new
            ):
                console.note(notice)


def _watch(folders: tuple[Path, ...], target: "Callable[[], Scene]", **how: Any) -> None:
    from portal.clock.reading import read_starts
    from portal.clock.zones import written
    from portal.scenes.models import Video
    from portal.watch.looking import videos_in
    from portal.watch.manage import check_folder, watch

    paths, scene = [*map(check_folder, folders)], target()
    for path in paths:
        folder = watch(scene, path, **how)
        names = sorted(name for _, name in videos_in(folder, []))
        click.echo(
            printable(
                f"{folder}: watched for {scene}, as number {folder.pk}. Videos there now: {len(names):,}."
            )
        )
        shown = [Video(name=name) for name in names[-NAMES_SHOWN:]]
        for video, start in zip(shown, read_starts(scene, shown), strict=True):
            local = start.started_at and written(start.started_at.astimezone(scene.zone))
            click.echo(printable(f"  {video}  {local or start.start_problem}".rstrip()))
    if not (scene.name_pattern or scene.metadata_clock):
        click.echo(
            "Its videos will have no clock time. Add --time-zone and --name-pattern, or use its Clock tab."
        )
    if scene.current_id is None:
        click.echo("The scene has not been fitted. Footage to search waits until it is.")


@click.command()
@click.option(
    "--stop",
    type=click.IntRange(0, 2**62),
    metavar="NUMBER",
    help="Stop watching this one. What was taken stays.",
)
@data_option
def watched(stop: int | None, data: Path | None) -> None:
    """List the watched folders, or stop watching one."""
    from xvad_cli import startup

    startup.open_installation(data)

    from portal.watch.manage import unwatch, with_counts
    from portal.watch.models import Folder, Stage

    folders = with_counts(Folder.objects.select_related("scene__team"))
    if stop is not None:
        if not (folder := folders.filter(pk=stop).first()):
            raise InputError(
                f"Number {stop}", "there is no such watched folder", "List them with `xvad watched`"
            )
        unwatch(folder)
        return click.echo(f"{folder}: no longer watched.")
    for folder in folders:
        counts = ", ".join(f"{getattr(folder, stage):,} {stage}" for stage in Stage.values)
        problem = "Its scene is in the bin." if folder.scene.binned_at else folder.problem
        click.echo(
            printable(
                f"{folder.pk}  {folder} → {folder.scene.team}/{folder.scene}: {counts}. {problem}".strip()
            )
        )
    if not folders:
        click.echo("No folder is watched. Add one with `xvad import --watch`.")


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
