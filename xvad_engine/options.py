"""The choices a user has. Imports nothing heavy, so `--help` and forms can list them."""

from collections.abc import Collection
from dataclasses import dataclass

from xvad_engine.errors import InputError

METHODS = ("paper",)
DEFAULT_METHOD = "paper"
MAX_WIDTH = 1024  # §5.1: the paper's largest working size

# Each back end's revision is recorded in a reference. Raise it when the flow it gives changes.
FLOW_REVISIONS = {"dis": 1, "sea-raft": 1}
FLOWS = ("auto", *FLOW_REVISIONS)
LABELLERS = ("auto", "detr", "yolo-world", "none")
MODELS = ("detr", "sea-raft", "yolo-world")


@dataclass(frozen=True)
class Flow:
    """A back end, once `auto` has been settled."""

    name: str
    weights: str = ""  # the checkpoint's SHA-256

    @property
    def model(self) -> str:
        """What a machine must have at hand to compute it, as `NAME:SHA256`. DIS needs nothing."""
        return f"{self.name}:{self.weights}" if self.weights else ""


DIS = Flow("dis")


def choose(kind: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise InputError(value, f"there is no such {kind}", f"Choose {' or '.join(choices)}")
    return value
