"""Asking a question of a fresh process, which can hang, crash or grow without us."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from xvad_engine.errors import InputError


def ask(module: str, *question: object, timeout: float) -> dict[str, Any]:
    """The fields of what the module `answer`s with. Raises its InputError, or a SubprocessError."""
    command, request = [sys.executable, "-P", "-m", module], json.dumps(question).encode()
    reply = json.loads(
        subprocess.run(command, input=request, stdout=subprocess.PIPE, timeout=timeout, check=True).stdout
    )
    if "error" in reply:
        raise InputError(*reply["error"])
    return reply


def answer(function: Callable[..., Any]) -> None:
    """A module's main: `function` takes the question, and gives a dataclass."""
    try:
        print(json.dumps(asdict(function(*json.load(sys.stdin)))))
    except InputError as error:
        print(json.dumps({"error": error.args}))
