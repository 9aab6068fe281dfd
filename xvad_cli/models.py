"""models and label."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from xvad_cli.options import PATH, device_option, fps_option, labeller_option, prompts_option
from xvad_engine.errors import InputError, printable
from xvad_engine.options import MODELS


@click.group()
def models() -> None:
    """Download pretrained models, or see which are here."""


@models.command()
@click.argument("names", nargs=-1, type=click.Choice(MODELS))
def fetch(names: tuple[str, ...]) -> None:
    """Download these models, or all that this installation can use."""
    from huggingface_hub import constants

    from xvad_cli.console import Console
    from xvad_engine import weights
    from xvad_engine.objects.choice import has_ultralytics

    wanted = names or [name for name in MODELS if name != "yolo-world" or has_ultralytics()]
    with Console() as console:
        for model in (model for model in weights.ALL if model.model in wanted):
            try:
                click.echo(printable(f"{model.title}: {model.require(download=True)}"))
            except InputError as error:
                console.skip(error)
        click.echo(
            printable(f"For a machine with no internet, copy {constants.HF_HOME} and set HF_HOME to it.")
        )


@models.command("list")
def list_models() -> None:
    """Show where each model is. Downloads nothing."""
    from xvad_engine import weights

    for model in weights.ALL:
        click.echo(
            printable(f"{model.title}: {model.find() or f'missing; run `xvad models fetch {model.model}`'}")
        )


@click.command()
@click.argument("video", type=PATH)
@click.option("--frame", required=True, type=click.IntRange(0), help="Zero-based.")
@labeller_option
@prompts_option
@fps_option
@device_option
def label(video: Path, frame: int, labeller: str, prompts: tuple[str, ...], fps: float | None) -> None:
    """Print the objects in one frame, as JSON."""
    import xvad_engine

    click.echo(
        json.dumps(asdict(xvad_engine.label(video, frame, labeller=labeller, prompts=prompts, fps=fps)))
    )
