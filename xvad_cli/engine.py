"""fit, score and scan."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xvad_cli.options import (
    PATH,
    device_option,
    false_alarms_option,
    flow_option,
    fps_option,
    labeller_option,
    no_reports_option,
    output_option,
    prompts_option,
    videos_argument,
    width_option,
)
from xvad_engine.errors import InputError, printable
from xvad_engine.options import DEFAULT_METHOD, METHODS

if TYPE_CHECKING:
    from xvad_cli.console import Console
    from xvad_engine.api import Result
    from xvad_engine.results.batch import Batch


@click.command()
@videos_argument
@click.option("-o", "--output", required=True, type=PATH, help="The reference to write, such as scene.xvad.")
@click.option("--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, show_default=True)
@flow_option
@width_option
@false_alarms_option
@fps_option
@device_option
def fit(
    videos: tuple[Path, ...],
    output: Path,
    method: str,
    flow: str,
    width: int,
    false_alarms: float | None,
    fps: float | None,
) -> None:
    """Learn a scene's normal from ordinary footage."""
    _start_decoder()
    import xvad_engine
    from xvad_cli.console import Console

    _check_output(output)
    with Console() as console:
        reference = xvad_engine.fit(
            videos,
            method=method,
            flow=flow,
            fps=fps,
            width=width,
            false_alarms=false_alarms,
            observer=console,
        )
        reference.save(output)
        console.clear()
        model, settings = reference.model, reference.model.settings
        click.echo(
            f"{printable(str(output))}: {model.method} method, {settings.flow} flow, "
            f"{settings.width}×{settings.height}; {_count(len(model.footage), 'video')}, "
            f"{len(model.moments):,} frames. {model.summary}"
        )


def _start_decoder() -> None:
    """Beside the engine's imports, not after them."""
    from xvad_engine import apart

    apart.warm_up()


def _check_output(output: Path) -> None:
    """Before the work, not after it. `xvad fit -o *.mp4` must not overwrite the first video."""
    if output.is_dir():
        raise InputError(output, "this is a folder", "Name a file, such as scene.xvad")
    if output.exists() and output.stat().st_size and output.suffix.lower() != ".xvad":
        raise InputError(
            output, "this file exists and is not a .xvad", "Choose another name, or remove it first"
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(output.parent, os.W_OK):
        raise InputError(output, "its folder can't be written to", "Choose another place")


@click.command()
@click.argument("reference", type=PATH)
@videos_argument
@output_option
@false_alarms_option
@fps_option
@no_reports_option
@labeller_option
@prompts_option
@device_option
def score(
    reference: Path,
    videos: tuple[Path, ...],
    output: Path,
    false_alarms: float | None,
    fps: float | None,
    no_reports: bool,
    labeller: str,
    prompts: tuple[str, ...],
) -> None:
    """Search footage for what departs from a REFERENCE."""
    _start_decoder()
    from xvad_cli.console import Console
    from xvad_engine.api import Reference
    from xvad_engine.objects.prompts import clean_prompts
    from xvad_engine.results.batch import Batch
    from xvad_engine.video.find import find_footage

    loaded, prompts = Reference.load(reference).with_false_alarms(false_alarms), clean_prompts(prompts)
    loaded.check_models()  # once, so that a missing model isn't blamed on each video
    with Console() as console:
        if loaded.model.settings.is_full and not loaded.model.settings.precision:
            console.note(
                f"{printable(str(reference))}: it doesn't record its precision, so its scores may differ "
                "a little between machines. Fit again to record it."
            )
        batch = Batch(output, console)
        for stem, result in batch.score(loaded, find_footage(videos, fps, console)):
            _tell(console, stem, result)
        if batch.scored and not no_reports:
            _report(console, batch, labeller, prompts)


@click.command()
@click.argument("video", type=PATH)
@output_option
@fps_option
@no_reports_option
@labeller_option
@prompts_option
@device_option
def scan(
    video: Path, output: Path, fps: float | None, no_reports: bool, labeller: str, prompts: tuple[str, ...]
) -> None:
    """Find one video's oddest moments, with no other footage."""
    from xvad_cli.console import Console
    from xvad_engine.objects.prompts import clean_prompts
    from xvad_engine.results.batch import Batch
    from xvad_engine.video.find import one_video

    footage, prompts = one_video(video, fps), clean_prompts(prompts)
    with Console() as console:
        batch = Batch(output, console)
        _tell(console, *batch.scan(footage, fps))
        if not no_reports:
            _report(console, batch, labeller, prompts)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _tell(console: "Console", stem: str, result: "Result") -> None:
    console.clear()
    click.echo(f"{stem}: {_count(len(result.events), 'alarm')}, top score {result.scores.max():.3f}")
    for event in result.events:
        if event.explanation.cause == "wrong camera":
            console.note(f"{stem}: {event.explanation.sentence}")


def _report(console: "Console", batch: "Batch", labeller: str, prompts: tuple[str, ...]) -> None:
    index = batch.report(labeller, prompts)
    console.clear()
    click.echo(f"Report: {printable(str(index))}")
