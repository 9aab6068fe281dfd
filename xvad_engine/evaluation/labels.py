"""Labels in a file, a folder or a zip, and the videos that they belong to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from xvad_engine import apart
from xvad_engine.errors import InputError, printable
from xvad_engine.evaluation import datasets
from xvad_engine.evaluation.datasets import Named
from xvad_engine.evaluation.names import Names
from xvad_engine.evaluation.spans import HEADER, columns_of, read_spans
from xvad_engine.evaluation.tables import WORKBOOKS, text_of, text_tables, workbook_tables
from xvad_engine.evaluation.truth import Truth
from xvad_engine.limits import ARRAY_SIZE, TABLE_SIZE
from xvad_engine.observer import Observer
from xvad_engine.trees import Tree, is_zip, tree_of, zip_around
from xvad_engine.video.find import absolute, pictures_among
from xvad_engine.video.suffixes import MASKS

TABLES = ".csv", ".tsv", *WORKBOOKS
SUFFIXES = *TABLES, ".txt", ".m", ".mat", ".npy", ".npz"
FORMATS = f"Give {', '.join(SUFFIXES)} files, or folders of masks that end in {MASKS}"
NAMED_IN_A_NOTE = 8


@dataclass
class Labels:
    by_video: dict[str, list[Truth]] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # labelled names that no one video has
    omitted: list[str] = field(default_factory=list)  # by a table of happenings, and so taken to have none
    unlabelled: list[str] = field(default_factory=list)


def label_videos(path: Path, videos: Mapping[str, str], observer: Observer) -> Labels:
    """Every video is accounted for, and whatever found no partner is noted. `videos` is as for `Names`."""
    if not path.exists() and not zip_around(path):
        raise InputError(path, "there is no such file or folder", "Check the path")
    return apart.ask(path.name, _label, observer, absolute(path), dict(videos))


def _label(observer: Observer, whole: str, videos: dict[str, str]) -> Labels:
    path, names, labels = Path(whole), Names(videos), Labels()
    read, table, doubtful = 0, "", False
    with tree_of(path) as tree:
        is_folder = tree.is_folder(path)
        for name, reader in (
            _sources(tree, path, names, observer) if is_folder else _one(tree, path, names, observer)
        ):
            observer.progress(0)
            try:
                if (found := reader()) is None:
                    continue
            except InputError as error:
                if not is_folder:
                    raise
                observer.skip(error)
                doubtful = True
                continue
            read += 1
            table = table or name * isinstance(found, _Happenings)
            for video, key in names.match_all(found).items():
                if key:
                    labels.by_video.setdefault(key, []).append(found[video])
                else:
                    labels.unmatched.append(video)
    if not read:
        raise InputError(printable(path.name), "no labels that can be read are there", FORMATS)
    _settle(printable(path.name), labels, list(videos), "" if doubtful else table, observer)
    return labels


class _Happenings(Named):
    """Of a table that lists only happenings, so that a video which it omits has none."""


def _settle(name: str, labels: Labels, videos: list[str], table: str, observer: Observer) -> None:
    outranked = []
    for video, truths in labels.by_video.items():
        # Data sets ship both, and their figures are by frame.
        if 0 < len(by_frame := [truth for truth in truths if not truth.from_masks]) < len(truths):
            labels.by_video[video] = by_frame
            outranked.append(video)
    if outranked:
        observer.note(
            f"{name}: the masks of {_some(outranked)} are not used, as there are labels by frame too."
        )
    labels.unmatched = list(dict.fromkeys(labels.unmatched))
    if labels.unmatched:
        observer.note(
            f"{name}: no video, or more than one, matches the labels for {_some(labels.unmatched)}."
        )
    others = [video for video in videos if video not in labels.by_video]
    # With a name unmatched, a video without rows may be that name misspelt, so it isn't taken as normal.
    if table and not labels.unmatched:
        labels.omitted = others
        labels.by_video |= {video: [Truth(table)] for video in others}
    elif others and labels.by_video:
        labels.unlabelled = others
        observer.note(f"{name}: there are no labels for {_some(others)}, so they are left out.")


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED_IN_A_NOTE} more" if names[NAMED_IN_A_NOTE:] else ""
    return printable(", ".join(names[:NAMED_IN_A_NOTE])) + more


Sources = Iterator[tuple[str, Callable[[], Named | None]]]


def _one(tree: Tree, path: Path, names: Names, observer: Observer) -> Sources:
    yield printable(path.name), partial(_read, printable(path.name), tree, path, names, observer)


def _sources(tree: Tree, top: Path, names: Names, observer: Observer) -> Sources:
    for folder, files in tree.walk(top, observer):
        inside = printable(str(folder.relative_to(top))) if folder != top else ""
        own = inside or printable(folder.stem if is_zip(folder) else folder.name)
        if own.lower().endswith(MASKS) and pictures_among(files):
            yield own, partial(datasets.read_masks, own, tree, folder, observer)
        for path in (
            folder / file for file in files if not file.startswith("~$")
        ):  # Excel's lock on an open file
            name = printable(str(path.relative_to(top)))
            is_scores = "events.json" in files and path.suffix == ".csv" and _holds_scores(tree, path)
            if path.suffix.lower() in SUFFIXES and not is_scores:
                yield name, partial(_read, name, tree, path, names, observer)
            elif is_zip(path) and not path.with_suffix("").is_dir():
                with tree_of(path) as inner:
                    yield from _sources(inner, path, names, observer)


def _holds_scores(tree: Tree, path: Path) -> bool:
    with tree.open(path, path.name) as file:
        return file.read(16) == b"frame,time,score"


def _read(name: str, tree: Tree, path: Path, names: Names, observer: Observer) -> Named | None:
    """None for what a data set keeps beside its labels, such as a README or a script."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        return None
    if suffix in (".mat", ".npy", ".npz"):
        with tree.open(path, name) as file:
            ARRAY_SIZE.check(name, tree.size(path))
            return datasets.read_avenue(name, file) if suffix == ".mat" else datasets.read_arrays(name, file)
    TABLE_SIZE.check(name, tree.size(path))
    data = b"".join(tree.blocks(path, name))
    if suffix == ".m":
        return datasets.read_ucsd(name, text_of(name, data), names)
    if suffix in WORKBOOKS:
        tables = workbook_tables(name, data, columns_of)
    elif not (tables := text_tables(name, text := text_of(name, data), columns_of)) and suffix == ".txt":
        return datasets.read_ucf(name, text)
    if not tables:
        raise InputError(name, "no row names the columns for a span's start and end", HEADER)
    return _Happenings(read_spans(name, tables, names, observer))
