"""Every cell's descriptors and scores as an `.npz`, written a chunk at a time. docs/formats.md lists it."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO

import numpy as np

from xvad_engine.archive import read_archive
from xvad_engine.explain.records import CAUSES, MEANINGS
from xvad_engine.features.settings import Settings

Files = Callable[[], Iterable[IO[bytes]]]


def write_cells(file: IO[bytes], settings: Settings, features: Files, maps: Files) -> None:
    """`features` and `maps` open a video's stored chunks, one after another, as often as asked."""
    shape = settings.shape[::-1]

    def stored(files: Files, kind: str, *names: str) -> Iterator[list[np.ndarray]]:
        for chunk in files():
            arrays = read_archive(chunk, kind, names)[0]
            yield [arrays[name] for name in names]

    def by_cell(name: str) -> Iterator[np.ndarray]:
        return (a.reshape(len(a), *shape, a.shape[-1]) for (a,) in stored(features, "features", name))

    def parts() -> Iterator[np.ndarray]:
        for (scores,) in stored(maps, "maps", "scores"):
            yield scores[1:].swapaxes(1, 2).reshape(-1, *shape, scores.shape[1])

    moments = np.concatenate([line[on] for line, on in stored(features, "features", "timeline", "analysed")])
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str, rows: int, chunks: Iterable[np.ndarray]) -> None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                for number, chunk in enumerate(map(np.ascontiguousarray, chunks)):
                    if not number:
                        header = np.lib.format.header_data_from_array_1_0(chunk)
                        np.lib.format.write_array_header_1_0(
                            member, header | {"shape": (rows, *chunk.shape[1:])}
                        )
                    member.write(chunk.tobytes())

        names = np.array(list(CAUSES if settings.is_full else MEANINGS))
        for name, array in {"frames": moments["frame"], "times": moments["time"], "names": names}.items():
            add(name, len(array), [array])
        add("scores", len(moments), (chunk.sum(-1, np.float32) for chunk in parts()))
        add("descriptors", len(moments), parts() if settings.is_full else by_cell("descriptors"))
        if settings.is_full:
            rows = sum(len(motion) for (motion,) in stored(features, "features", "motion"))
            add("motion", rows, (motion for (motion,) in stored(features, "features", "motion")))
        else:
            add("valid", len(moments), by_cell("valid"))
