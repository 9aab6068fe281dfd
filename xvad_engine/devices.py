"""Where the neural models run. XVAD_DEVICE chooses: auto, cpu, cuda or cuda:N."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache

from xvad_engine.errors import InputError
from xvad_engine.observer import Observer

VARIABLE = "XVAD_DEVICE"


@dataclass(frozen=True)
class Device:
    name: str  # as PyTorch spells it
    title: str
    on_tensors: bool  # descriptors and neighbour search run there too, so that flow never leaves it

    @property
    def is_gpu(self) -> bool:
        return self.name != "cpu"


CPU = Device("cpu", "CPU", on_tensors=False)


def find_device() -> Device:
    """On a machine with an NVIDIA driver this starts CUDA, so never call it in the web process."""
    return _find(os.environ.get(VARIABLE) or "auto")


def find_device_apart() -> Device:
    """For a process that lives for weeks, and should hold neither PyTorch nor GPU memory."""
    if not _has_driver():
        return find_device()
    from xvad_engine import apart  # which needs NumPy, as `xvad --help` doesn't

    try:
        # A helper whose task is left unfinished is ended, not kept.
        with closing(apart.stream("The GPU", _look, Observer(), os.environ.get(VARIABLE) or "auto")) as found:
            return next(found)
    except apart.StoppedError:
        remedy = "Check the NVIDIA driver, or use --device cpu"
        raise InputError("The GPU", "looking for it hung or crashed", remedy) from None


def _look(observer: Observer, wanted: str) -> Iterator[Device]:
    yield _find(wanted)


@cache
def _find(wanted: str) -> Device:
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,3})?", wanted):
        raise InputError(wanted, "there is no such device", "Choose auto, cpu, cuda or cuda:N")
    gpus = _gpus() if wanted != "cpu" and _has_driver() else []
    if wanted.startswith("cuda"):
        return _named(wanted, gpus)
    for gpu in gpus:
        if _is_supported(gpu):
            return gpu
    if gpus:
        return replace(CPU, title=f"CPU, as this build of PyTorch doesn't support the {gpus[0].title}")
    return CPU


def _named(wanted: str, gpus: list[Device]) -> Device:
    index = int(wanted.partition(":")[2] or 0)
    if index >= len(gpus):
        remedy = "Check the NVIDIA driver and that PyTorch is a CUDA build, or choose cpu"
        raise InputError(wanted, "PyTorch finds no such GPU", remedy)
    if not _is_supported(gpus[index]):
        cause = f"this build of PyTorch doesn't support the {gpus[index].title}"
        raise InputError(wanted, cause, "Install a build for another version of CUDA, or choose cpu")
    return gpus[index]


def _gpus() -> list[Device]:
    import torch

    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return [Device(f"cuda:{n}", torch.cuda.get_device_name(n), on_tensors=True) for n in range(count)]


def _is_supported(gpu: Device) -> bool:
    """Return whether PyTorch has kernels for this GPU. It calls one available even if it has none."""
    import torch

    capability = torch.cuda.get_device_capability(gpu.name)
    for kind, digits in re.findall(r"(sm|compute)_([0-9]+)", " ".join(torch.cuda.get_arch_list())):
        built_for = divmod(int(digits), 10)
        # Machine code runs on later GPUs of its own major version. The driver compiles PTX for any later one.
        if built_for <= capability and (kind == "compute" or built_for[0] == capability[0]):
            return True
    return False


def _has_driver() -> bool:
    """Spares a machine without one the second that PyTorch takes to import."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
