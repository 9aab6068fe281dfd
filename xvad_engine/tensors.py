"""What all PyTorch work shares: half precision, threads, and batches that shrink when GPU memory runs out."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

from xvad_engine.devices import Device
from xvad_engine.parallel import cores

R = TypeVar("R")


def half_precision(device: Device) -> torch.dtype | None:
    """The half type that this device is faster in, if there is one."""
    if device.is_gpu:
        return torch.float16 if torch.cuda.get_device_capability(device.name) >= (7, 0) else None
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else None


@cache
def single_threads() -> ThreadPoolExecutor:
    """A thread for each core, in which PyTorch starts none of its own.

    Its own spin while they wait for each other, and take ten times as long once another process wants a core.
    """
    usual = torch.get_num_threads()

    def confine() -> None:
        torch.get_num_threads()  # takes up the default, which would otherwise replace ours at first use
        torch.set_num_threads(1)
        with ThreadPoolExecutor(1) as other:  # that also became the default for new threads
            other.submit(torch.set_num_threads, usual).result()

    return ThreadPoolExecutor(cores(), initializer=confine)


class Batches:
    def __init__(self, size: int) -> None:
        self.size = max(1, size)

    def map(self, count: int, work: Callable[[slice], R], on_cpu: Callable[[slice], R]) -> list[R]:
        """`work` on each batch of `count` items. If even one item doesn't fit, `on_cpu` does that one."""
        results: list[R] = []
        done = 0
        while done < count:
            part = slice(done, min(done + self.size, count))
            try:
                results.append(work(part))
            except torch.OutOfMemoryError:
                pass  # handled below, once the traceback has let go of the tensors it holds
            else:
                done = part.stop
                continue
            torch.cuda.empty_cache()
            if part.stop - done > 1:
                self.size = (part.stop - done) // 2
            else:
                results.append(on_cpu(part))
                done = part.stop
        return results
