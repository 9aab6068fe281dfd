"""evaluate and ablate."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from xvad_cli.options import PATH, device_option, flow_option, fps_option, width_option
from xvad_engine.errors import printable
from xvad_engine.observer import Observer

BAR = 60

labels_option = click.option(
    "--labels", required=True, type=PATH, help="A label file, or a folder or zip of them."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, with figures as fractions.")


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@labels_option
@json_option
@click.option("--preview", is_flag=True, help="Only show what the labels were understood to say.")
def evaluate(folder: Path, labels: Path, as_json: bool, preview: bool) -> None:
    """Compare the scores in DIR with ground truth."""
    import xvad_engine
    from xvad_cli.console import Console

    with Console() as console:
        if preview:
            return click.echo(_timelines(folder, labels, console))
        figures = xvad_engine.evaluate(folder, labels, observer=console)
        click.echo(json.dumps(figures, indent=2) if as_json else _table(figures))


@click.command()
@click.argument("train", type=PATH)
@click.argument("test", type=PATH)
@labels_option
@json_option
@flow_option
@width_option
@fps_option
@device_option
def ablate(
    train: Path, test: Path, labels: Path, as_json: bool, flow: str, width: int, fps: float | None
) -> None:
    """Run the paper's studies, fitting on the folder TRAIN and scoring TEST."""
    import xvad_engine
    from xvad_cli.console import Console

    with Console() as console:
        found = xvad_engine.ablate(train, test, labels, flow=flow, fps=fps, width=width, observer=console)
        console.clear()
        rows = [
            (
                f"{f.study}: {f.variant}",
                *_percents(asdict(f), "micro_auroc"),
                "" if f.change is None else f"{100 * f.change:+.2f}",
                *_percents(asdict(f), "macro_auroc", "tpr", "fpr"),
            )
            for f in found
        ]
        header = "", "AUROC", "Change", "Macro", "TPR", "FPR"
        click.echo(json.dumps([*map(asdict, found)], indent=2) if as_json else _columns([header, *rows]))


def _timelines(folder: Path, labels: Path, observer: Observer) -> str:
    from xvad_engine.durations import clock
    from xvad_engine.evaluation.figures import spans_of
    from xvad_engine.evaluation.metrics import line_up
    from xvad_engine.evaluation.truth import told

    lines = []
    for stem, video in line_up(folder, labels, observer)[0].items():
        marked = set((video.times[video.anomalous] / (video.times[-1] or 1) * (BAR - 1)).round().tolist())
        bar = "".join("#" if place in marked else "." for place in range(BAR))
        said = told(spans_of(video.anomalous), video.times, len(video.times))
        lines += [printable(stem), f"  {bar} {clock(video.times[-1])}", f"  {said}"]
    return "\n".join(lines)


def _table(figures: dict[str, Any]) -> str:
    named = [(printable(stem), video) for stem, video in figures["videos"].items()]
    named.append(("All frames (micro)", figures | {"auroc": figures["micro_auroc"]}))
    rows = [
        (
            name,
            *_percents(row, "auroc", "tpr", "fpr"),
            f"{row['happenings_caught']}/{row['happenings']}",
            str(row["false_alarms"]),
        )
        for name, row in named
    ]
    macro = "Mean of videos (macro)", *_percents(figures, "macro_auroc")
    return _columns([("", "AUROC", "TPR", "FPR", "Caught", "False"), *rows, macro])


def _percents(row: dict[str, Any], *keys: str) -> list[str]:
    return ["-" if row[key] is None else f"{row[key]:.2%}" for key in keys]


def _columns(rows: list[tuple[str, ...]]) -> str:
    width = max(len(name) for name, *_ in rows)
    return "\n".join(f"{name:{width}}" + "".join(f"{cell:>9}" for cell in cells) for name, *cells in rows)
