"""Loading a Transformers model from a local folder, strictly and quietly."""

from pathlib import Path
from typing import Any

from transformers.utils import logging

from xvad_engine.errors import InputError
from xvad_engine.weights import Weights


def load_pretrained(kind: Any, weights: Weights, folder: Path) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model, report = kind.from_pretrained(folder, local_files_only=True, output_loading_info=True)
    if report["missing_keys"]:  # Transformers would leave them random
        cause = f"{weights.title} lacks tensor {min(report['missing_keys'])}"
        raise InputError(folder, cause, f"Remove it, and run `xvad models fetch {weights.model}`")
    return model.eval()
