"""The choices a user has. Imports nothing heavy, so `--help` and forms can list them."""

from collections.abc import Collection
from dataclasses import dataclass

from xvad_engine.errors import InputError

METHODS = ("full", "paper")
DEFAULT_METHOD = "full"
FALSE_ALARMS = 0.001, 600.0  # the least and the most an hour that can be asked for
MAX_WIDTH = 1024  # §5.1: the paper's largest working size

# Each back end's revision is recorded in a reference. Raise it when the flow it gives changes.
FLOW_REVISIONS = {"dis": 1, "sea-raft": 1}
FLOWS = ("auto", *FLOW_REVISIONS)
LABELLERS = ("auto", "detr", "yolo-world", "none")
MODELS = ("dinov2", "detr", "sea-raft", "yolo-world")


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


def check_false_alarms(per_hour: float | None, method: str) -> float | None:
    if per_hour is None:
        return None
    if method != "full":
        cause = "the paper's method has a fixed threshold"
        raise InputError("False alarms an hour", cause, "Leave it out, or use the full method")
    if not FALSE_ALARMS[0] <= per_hour <= FALSE_ALARMS[1]:
        remedy = f"Give a number from {FALSE_ALARMS[0]:g} to {FALSE_ALARMS[1]:g}"
        raise InputError("False alarms an hour", f"{per_hour:g} is out of range", remedy)
    return per_hour
