"""The choices a user has. Imports nothing heavy, so `--help` and forms can list them."""

from xvad_engine.errors import InputError

METHODS = ("paper",)
DEFAULT_METHOD = "paper"
MAX_WIDTH = 1024  # §5.1: the paper's largest working size

# Each back end's revision is recorded in a reference. Raise it when the flow it gives changes.
FLOW_REVISIONS = {"dis": 1}
FLOWS = ("auto", *FLOW_REVISIONS)


def settle_method(method: str) -> str:
    if method not in METHODS:
        raise InputError(method, "there is no such method", f"Choose {' or '.join(METHODS)}")
    return method


def settle_flow(flow: str) -> str:
    if flow not in FLOWS:
        raise InputError(flow, "there is no such flow back end", f"Choose {' or '.join(FLOWS)}")
    return "dis" if flow == "auto" else flow
