"""evaluate."""

import json
from pathlib import Path
from typing import Any

import click

from xvad_cli.options import PATH
from xvad_engine.errors import printable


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
