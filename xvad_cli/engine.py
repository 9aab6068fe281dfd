"""fit, score and evaluate."""

import json
import os
from pathlib import Path
from typing import Any

import click

from xvad_cli.options import PATH, device_option, fps_option, labeller_option, prompts_option, videos_argument
from xvad_engine.errors import InputError, printable
from xvad_engine.options import DEFAULT_METHOD, FLOWS, MAX_WIDTH, METHODS
from xvad_engine.video.footage import MIN_SIDE


@click.command()
@videos_argument
@click.option("-o", "--output", required=True, type=PATH, help="The reference to write, such as scene.xvad.")
@click.option("--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, show_default=True)
@click.option("--flow", type=click.Choice(FLOWS), default="auto", show_default=True, help="The optical flow.")
@click.option(
    "--width",
    type=click.IntRange(MIN_SIDE),
    default=MAX_WIDTH,
    show_default=True,
    help="Shrink wider footage.",
)
@fps_option
@device_option
def fit(
    videos: tuple[Path, ...], output: Path, method: str, flow: str, width: int, fps: float | None
) -> None:
    """Learn a scene's normal from ordinary footage."""
    import xvad_engine
    from xvad_cli.console import Console
    from xvad_engine.features.settings import CELLS

    _check_output(output)
    with Console() as console:
        reference = xvad_engine.fit(videos, method=method, flow=flow, fps=fps, width=width, observer=console)
        reference.save(output)
        console.clear()
        model, settings = reference.model, reference.model.settings
        click.echo(
            f"{printable(str(output))}: {model.method} method, {settings.flow} flow, "
            f"{settings.width}×{settings.height}; {len(model.segments)} videos, "
            f"{len(model.moments):,} frames; {len(model.memories)} of {CELLS} cells can score."
        )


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
@click.option(
    "-o", "--output", required=True, type=PATH, help="The folder for scores, events and the report."
)
@fps_option
@click.option(
    "--no-reports", is_flag=True, help="Write only scores and events: no pictures or object labels."
)
@labeller_option
@prompts_option
@device_option
def score(
    reference: Path,
    videos: tuple[Path, ...],
    output: Path,
    fps: float | None,
    no_reports: bool,
    labeller: str,
    prompts: tuple[str, ...],
) -> None:
    """Search footage for what departs from a REFERENCE."""
    from xvad_cli.console import Console
    from xvad_engine.api import Reference
    from xvad_engine.objects.prompts import clean_prompts
    from xvad_engine.results.batch import Batch
    from xvad_engine.video.find import find_footage

    loaded, prompts = Reference.load(reference), clean_prompts(prompts)
    with Console() as console:
        batch = Batch(output, loaded, console)
        for stem, result in batch.score(find_footage(videos, fps, console)):
            console.clear()
            count = len(result.events)
            click.echo(
                f"{stem}: {count} alarm{'' if count == 1 else 's'}, top score {result.scores.max():.3f}"
            )
        if batch.scored and not no_reports:
            index = batch.report(labeller, prompts)
            console.clear()
            click.echo(f"Report: {printable(str(index))}")


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--labels", required=True, type=PATH, help="A label file, or a folder of them.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with figures as fractions.")
def evaluate(folder: Path, labels: Path, as_json: bool) -> None:
    """Compare the scores in DIR with ground truth."""
    import xvad_engine
    from xvad_cli.console import Console

    with Console() as console:
        figures = xvad_engine.evaluate(folder, labels, observer=console)
        click.echo(json.dumps(figures, indent=2) if as_json else _table(figures))


def _table(figures: dict[str, Any]) -> str:
    rows = [(printable(stem), video) for stem, video in figures["videos"].items()]
    rows.append(("All frames (micro)", figures | {"auroc": figures["micro_auroc"]}))
    rows.append(("Mean of videos (macro)", {"auroc": figures["macro_auroc"]}))
    width = max(len(name) for name, _ in rows)
    lines = [f"{'':{width}}{'AUROC':>9}{'TPR':>9}{'FPR':>9}"]
    for name, row in rows:
        cells = (
            "-" if row[key] is None else f"{row[key]:.2%}" for key in ("auroc", "tpr", "fpr") if key in row
        )
        lines.append(f"{name:{width}}" + "".join(f"{cell:>9}" for cell in cells))
    return "\n".join(lines)
