"""Labels as the public data sets ship them. A reader gives None for a file that is something else."""

import re
import zipfile
from pathlib import Path, PurePath
from typing import IO

import numpy as np
from natsort import natsorted

from xvad_engine.archive import UNREADABLE
from xvad_engine.errors import InputError
from xvad_engine.evaluation.names import Names
from xvad_engine.evaluation.truth import Truth
from xvad_engine.limits import ARRAY_SIZE
from xvad_engine.observer import Observer
from xvad_engine.trees import Tree
from xvad_engine.video.find import pictures_among
from xvad_engine.video.suffixes import MASKS

Named = dict[str, Truth]

UCF_ROW = re.compile(r"(\S+\.\w+)\s+[^\W\d]\w*((?:\s+(?:-1\s+-1|[0-9]{1,15}\s+[0-9]{1,15}))+)")
JPEG_NOISE = 64  # grey levels around a mask's edge, in a picture that was saved with loss


def read_ucsd(name: str, text: str, names: Names) -> Named | None:
    code = re.sub(r"%.*", "", text)
    if "gt_frame" not in code:
        return None
    clips = []
    for listed in re.findall(r"gt_frame\s*=\s*\[([^\]]*)\]", code):
        parts = re.sub(r"\s*:\s*", ":", listed).replace(",", " ").split()
        ranges = [re.fullmatch(r"([1-9][0-9]{0,14})(?::([0-9]{1,15}))?", part) for part in parts]
        spans = tuple((int(r[1]) - 1, int(r[2] or r[1]) - 1) for r in ranges if r)
        if len(spans) != len(parts) or any(first > last for first, last in spans):
            raise InputError(
                name, f"[{listed}] is not a list of frame ranges", "Write them as [5:90, 140:200]"
            )
        clips.append(Truth(name, spans))
    if len(clips) != code.count("gt_frame"):
        raise InputError(name, "its lines don't read `gt_frame = [5:90]`", "Use the file as UCSD released it")

    # The file names no clips. UCSD's own names carry their number, which holds for a subset too.
    numbered = {f"Test{number:03}": truth for number, truth in enumerate(clips, 1)}
    if any(map(names.match, numbered)):
        return numbered
    if len(clips) != len(names.videos):
        cause = f"it labels {len(clips)} clips in name order, but there are {len(names.videos)} videos"
        raise InputError(name, cause, "Use them all, or keep UCSD's names (Test001, …)")
    return dict(zip(natsorted(names.videos, key=lambda key: PurePath(key).stem), clips, strict=True))


def read_ucf(name: str, text: str) -> Named | None:
    """As its authors' evaluation reads it: one-based, inclusive, and cut off at the video's end."""
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if not any(UCF_ROW.fullmatch(line) for _, line in lines):
        return None
    found: dict[str, list[tuple[int, int]]] = {}
    for number, line in lines:
        row = UCF_ROW.fullmatch(line)
        ends = [int(end) for end in row[2].split() if end != "-1"] if row else []
        spans = [(max(first, 1) - 1, last - 1) for first, last in zip(ends[::2], ends[1::2], strict=True)]
        if not row or any(first > last for first, last in spans):
            remedy = "Write it as NAME.mp4 Class 165 240 -1 -1"
            raise InputError(name, f"line {number} is not a row of UCF-Crime's table", remedy)
        found.setdefault(row[1], []).extend(spans)
    return {video: Truth(name, tuple(spans), overruns=True) for video, spans in found.items()}


def read_avenue(name: str, file: IO[bytes]) -> Named | None:
    from scipy.io import loadmat  # slow to import, and only Avenue needs it
    from scipy.io.matlab import MatReadError

    try:
        if (masks := loadmat(file, variable_names=["volLabel"]).get("volLabel")) is None:
            return None
        if masks.dtype != object:
            raise ValueError("not a cell array")
        flags = np.array([(mask > 0).any() for mask in masks.ravel()], bool)
    except (*UNREADABLE, MatReadError, IndexError, MemoryError):
        cause = "this is not a MATLAB file with a cell array `volLabel`"
        raise InputError(name, cause, "Use the file as Avenue released it") from None
    return {PurePath(name).stem.removesuffix("_label"): Truth.of_flags(name, flags, from_masks=True)}


def read_arrays(name: str, file: IO[bytes]) -> Named:
    try:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {PurePath(name).stem: _of_array(name, loaded)}
        packed: zipfile.ZipFile = loaded.zip
        ARRAY_SIZE.check(name, max((entry.file_size for entry in packed.infolist()), default=0))
        return {video: _of_array(name, loaded[video]) for video in loaded}
    except (*UNREADABLE, AttributeError, MemoryError):
        cause = "this is not a NumPy array of numbers"
        raise InputError(name, cause, "Save one number, or one mask, for each frame") from None


def _of_array(name: str, array: np.ndarray) -> Truth:
    array = array.ravel() if array.ndim == 2 and 1 in array.shape else array
    if array.ndim == 2:  # such as one-hot rows, or spans
        raise InputError(
            name, f"its shape, {array.shape}, could mean several things", "Save one number for each frame"
        )
    if array.dtype.kind == "f" and (array != np.round(array)).any():
        raise InputError(
            name, "it holds fractions, as scores do", "Save 0 for a normal frame, and 1 for any other"
        )
    flags = array.reshape(len(array), -1).max(1) > 0
    return Truth.of_flags(name, flags, from_masks=array.ndim > 1)


def read_masks(name: str, tree: Tree, folder: Path, observer: Observer) -> Named:
    from xvad_engine.video.images import read_picture

    flags = []
    for file in pictures_among(tree.files(folder)):
        observer.progress(0)
        if (picture := read_picture(tree, folder / file)) is None:
            raise InputError(f"{name}/{file}", "this mask can't be read", "Replace it")
        mask = np.asarray(picture if picture.mode in ("1", "L", "I;16") else picture.convert("RGB"))
        flags.append(mask.max() > JPEG_NOISE * (picture.format == "JPEG"))
    return {PurePath(name).name[: -len(MASKS)]: Truth.of_flags(name, np.array(flags, bool), from_masks=True)}
