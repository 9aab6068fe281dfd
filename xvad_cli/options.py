"""Options that several commands share."""

import os
from pathlib import Path

import click

from xvad_engine.devices import VARIABLE
from xvad_engine.limits import MAX_FPS, MIN_FPS, MIN_SIDE
from xvad_engine.options import FALSE_ALARMS, FLOWS, LABELLERS, MAX_WIDTH

PATH = click.Path(path_type=Path, readable=False)


def _set_device(context: click.Context, option: click.Parameter, device: str | None) -> None:
    if device:
        os.environ[VARIABLE] = device  # child processes inherit it


videos_argument = click.argument("videos", nargs=-1, required=True, type=PATH, metavar="VIDEO_OR_FOLDER...")
fps_option = click.option(
    "--fps",
    type=click.FloatRange(MIN_FPS, MAX_FPS),
    help="The rate of footage that has none, or a wrong one.",
)
flow_option = click.option(
    "--flow", type=click.Choice(FLOWS), default="auto", show_default=True, help="The optical flow."
)
width_option = click.option(
    "--width",
    type=click.IntRange(MIN_SIDE),
    default=MAX_WIDTH,
    show_default=True,
    help="Shrink wider footage.",
)
false_alarms_option = click.option(
    "--false-alarms",
    type=click.FloatRange(*FALSE_ALARMS),
    help="How many an hour to put up with. By default, fewer the longer the training footage.",
)
output_option = click.option(
    "-o", "--output", required=True, type=PATH, help="The folder for scores, events and the report."
)
no_reports_option = click.option(
    "--no-reports", is_flag=True, help="Write only scores and events: no pictures or object labels."
)
device_option = click.option(
    "--device", callback=_set_device, expose_value=False, help="For neural models: auto, cpu, cuda or cuda:N."
)
labeller_option = click.option(
    "--labeller", type=click.Choice(LABELLERS), default="auto", show_default=True, help="What names objects."
)
prompts_option = click.option(
    "--prompt",
    "prompts",
    multiple=True,
    help="What YOLO-World looks for, instead of the paper's 31. Repeatable.",
)
