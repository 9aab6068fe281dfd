"""Label files: UCSD's `.m`, Avenue's `.mat`, per-frame `.npy` and `.npz`, and a CSV of spans."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from natsort import natsorted

from xvad_engine.archive import UNREADABLE
from xvad_engine.errors import InputError
from xvad_engine.evaluation.tables import read_table, read_text
from xvad_engine.evaluation.truth import Truth, match_name
from xvad_engine.observer import Observer

Named = dict[str, Truth]


@dataclass
class Labels:
    by_video: dict[str, list[Truth]] = field(default_factory=lambda: defaultdict(list))
    unmatched: list[str] = field(default_factory=list)  # labelled names that no scored video has
    table: Path | None = None  # a table lists only happenings, so a video that it omits has none
    omitted: list[str] = field(default_factory=list)  # the videos taken to have none in that way
    unlabelled: list[str] = field(default_factory=list)


def label_videos(path: Path, stems: list[str], observer: Observer) -> Labels:
    """`read_labels`, with every video accounted for, and a note of whatever found no partner."""
    known = read_labels(path, stems, observer)
    others = [stem for stem in stems if stem not in known.by_video]
    if known.unmatched:
        observer.note(f"{path}: no scored video matches the labels for {', '.join(known.unmatched)}.")
    # With a name unmatched, a video without rows may be that name misspelt, so it isn't taken as normal.
    if known.table and not known.unmatched:
        known.omitted = others
        known.by_video |= {stem: [Truth(known.table)] for stem in others}
    elif others and known.by_video:
        known.unlabelled = others
        observer.note(f"{path}: there are no labels for {', '.join(others)}, so they are left out.")
    return known


def read_labels(path: Path, stems: list[str], observer: Observer) -> Labels:
    """The labels in a file, or in the files of a folder, for the videos with these stems."""
    formats = ", ".join(READERS)
    if not path.exists():
        raise InputError(path, "there is no such file or folder", "Check the path")
    files = natsorted(p for p in path.iterdir() if not p.name.startswith(".")) if path.is_dir() else [path]
    files = [file for file in files if file.suffix.lower() in READERS and file.is_file()]
    if not files:
        raise InputError(path, "no labels in a known format are there", f"Give {formats} files")

    labels = Labels()
    for file in files:
        try:
            named = READERS[file.suffix.lower()](file, stems)
        except InputError as error:
            if len(files) == 1:
                raise
            observer.skip(error)
            continue
        for name, truth in named.items():
            if stem := match_name(name, stems):
                labels.by_video[stem].append(truth)
            else:
                labels.unmatched.append(name)
        if file.suffix.lower() == ".csv":
            labels.table = file
    return labels


def _read_spans(path: Path, stems: list[str]) -> Named:
    spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for line, (video, *ends) in read_table(path, ("video", "start_frame", "end_frame")):
        frames = [int(float(end.replace(",", "."))) for end in ends if _is_whole(end)]
        if video and not any(ends):
            spans.setdefault(match_name(video, stems) or video, [])
        elif not video or len(frames) != 2 or frames[0] > frames[1]:
            raise InputError(
                path,
                f"line {line} has video “{video}” from “{ends[0]}” to “{ends[1]}”",
                "Give a video's name and two whole frame numbers, the smaller first",
            )
        else:
            spans[match_name(video, stems) or video].append((frames[0], frames[1]))
    return {name: Truth(path, spans=tuple(found)) for name, found in spans.items()}


def _is_whole(cell: str) -> bool:
    """12, 12.0, 12,00 and 1.2e+01 pass. 1.000 could be one or a thousand, so it doesn't."""
    scientific = re.fullmatch(r"[0-9](\.[0-9]+)?[eE]\+?0?[0-9]", cell)
    return float(cell).is_integer() if scientific else bool(re.fullmatch(r"[0-9]{1,15}([.,]0{1,2})?", cell))


def _read_ucsd(path: Path, stems: list[str]) -> Named:
    code = re.sub(r"%.*", "", read_text(path))
    clips = []
    for listed in re.findall(r"gt_frame\s*=\s*\[([^\]]*)\]", code):
        parts = re.sub(r"\s*:\s*", ":", listed).replace(",", " ").split()
        ranges = [re.fullmatch(r"([1-9][0-9]{0,14})(?::([0-9]{1,15}))?", part) for part in parts]
        spans = tuple((int(r[1]) - 1, int(r[2] or r[1]) - 1) for r in ranges if r)
        if len(spans) != len(parts) or any(first > last for first, last in spans):
            raise InputError(
                path, f"[{listed}] is not a list of frame ranges", "Write them as [5:90, 140:200]"
            )
        clips.append(Truth(path, spans=spans))
    if not clips or len(clips) != code.count("gt_frame"):
        raise InputError(path, "its lines don't read `gt_frame = [5:90]`", "Use the file as UCSD released it")

    # The file names no clips. UCSD's own names carry their number, which holds for a subset too.
    numbered = {f"Test{number:03}": truth for number, truth in enumerate(clips, 1)}
    if any(match_name(name, stems) for name in numbered):
        return numbered
    if len(clips) != len(stems):
        cause = f"it labels {len(clips)} clips in name order, but {len(stems)} were scored"
        raise InputError(path, cause, "Score them all, or keep UCSD's names (Test001, …)")
    return dict(zip(natsorted(stems), clips, strict=True))


def _read_avenue(path: Path, stems: list[str]) -> Named:
    from scipy.io import loadmat  # slow to import, and only Avenue needs it
    from scipy.io.matlab import MatReadError

    try:
        masks = loadmat(path, variable_names=["volLabel"])["volLabel"]
        if masks.dtype != object:
            raise ValueError("not a cell array")
        flags = np.array([(mask > 0).any() for mask in masks.ravel()], bool)
    except (*UNREADABLE, MatReadError, IndexError):
        cause = "this is not a MATLAB file with a cell array `volLabel`"
        raise InputError(path, cause, "Use the file as Avenue released it") from None
    return {path.stem.removesuffix("_label"): Truth(path, flags)}


def _read_arrays(path: Path, stems: list[str]) -> Named:
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            arrays = {path.stem: loaded} if isinstance(loaded, np.ndarray) else loaded
            return {name: Truth(path, _any_positive(arrays[name])) for name in arrays}
    except (*UNREADABLE, AttributeError):
        cause = "this is not a NumPy array of numbers"
        raise InputError(path, cause, "Save one number, or one mask, for each frame") from None


def _any_positive(array: np.ndarray) -> np.ndarray:
    array = array.ravel() if array.ndim == 2 and len(array) == 1 else array
    return np.count_nonzero(array.reshape(len(array), -1) > 0, axis=1) > 0


READERS: dict[str, Callable[[Path, list[str]], Named]] = {
    ".csv": _read_spans,
    ".m": _read_ucsd,
    ".mat": _read_avenue,
    ".npy": _read_arrays,
    ".npz": _read_arrays,
}
