"""Which video a label's name means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PureWindowsPath  # reads either kind of slash

from xvad_engine.video.suffixes import VIDEO_SUFFIXES, ZIP_SUFFIX


class Names:
    def __init__(self, videos: Mapping[str, str]) -> None:
        """`videos` gives, by each one's own name, the path or the name of its file."""
        self.videos = {key: PureWindowsPath(source or key) for key, source in videos.items()}
        self._known: dict[str, set[str]] = defaultdict(set)
        for key, path in self.videos.items():
            for alias in (key, path.name, path.name if path.suffix[1:].isdecimal() else path.stem):
                self._known[_plain(alias)].add(key)

    def match(self, name: str) -> str | None:
        """The video, if exactly one fits."""
        if name in self.videos:
            return name
        path = PureWindowsPath(name)
        fits = self._known.get(_plain(path.name), set())
        is_float = re.fullmatch(r"[0-9]+\.0+", name)  # as pandas writes a column that has an empty cell
        if not fits and (is_float or path.suffix.lower() in (*VIDEO_SUFFIXES, ZIP_SUFFIX)):
            fits = self._known.get(_plain(path.stem), set())
        if len(fits) > 1:
            fits = {key for key in fits if self._is_in(key, path)}
        return next(iter(fits)) if len(fits) == 1 else None

    def match_all(self, names: Iterable[str]) -> dict[str, str | None]:
        """For one table, in which `a/1.mp4` and `b/1.mp4` can't both be the same video."""
        found, folders = {name: self.match(name) for name in names}, defaultdict(set)
        for name, key in found.items():
            if folder := PureWindowsPath(name).parent.parts:
                folders[key].add(tuple(map(_plain, folder)))
        return {
            name: key if key and (len(folders[key]) < 2 or self._is_in(key, PureWindowsPath(name))) else None
            for name, key in found.items()
        }

    def _is_in(self, key: str, path: PureWindowsPath) -> bool:
        """Whether the folders just above the file are the ones that the label names."""
        own, named = (p.parent.parts[::-1] for p in (self.videos[key], path))
        return bool(own and named) and all(_plain(a) == _plain(b) for a, b in zip(own, named, strict=False))


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return name.lstrip("0") if name.isdecimal() else name  # Avenue labels 01.avi in 1_label.mat
