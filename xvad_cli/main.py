"""The command group, and how it ends on bad input."""

import atexit
import gc
import os
from typing import Any

import click

from xvad_cli.backups import backup, restore
from xvad_cli.engine import fit, scan, score
from xvad_cli.evaluate import ablate, evaluate
from xvad_cli.importing import import_footage, watched
from xvad_cli.models import label, models
from xvad_cli.server import adduser, forget_secrets, serve, worker
from xvad_engine.errors import InputError, printable


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if isinstance(error, BrokenPipeError) or not error.strerror:
                raise
            place = error.filename2 or error.filename or "Writing"
            remedy = "Check the path, its permissions and the free space"
            raise click.ClickException(printable(f"{place}: {error.strerror}. {remedy}.")) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="xvad")
def main() -> None:
    """Find what is unusual in fixed-camera footage, and see why."""
    # The libraries make a million objects as they load. Looking for cycles among them takes half a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # The engine spreads its own threads over the cores; idle pools in its libraries only spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


for command in (
    fit,
    score,
    scan,
    evaluate,
    ablate,
    label,
    models,
    serve,
    worker,
    adduser,
    forget_secrets,
    import_footage,
    watched,
    backup,
    restore,
):
    main.add_command(command)
