"""The report to open in a browser: `report.html`, and a page and pictures for each video in `report/`."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import quote

from xvad_engine.api import Result
from xvad_engine.errors import InputError
from xvad_engine.explain.figure import TRACE_POINTS, Figure, page, trace_panel
from xvad_engine.files import fitting_name, replacing
from xvad_engine.objects.records import Objects
from xvad_engine.reference.model import Model
from xvad_engine.reference.training import Segment
from xvad_engine.results.folder import ResultFolder
from xvad_engine.video.encode import jpeg
from xvad_engine.video.find import one_video
from xvad_engine.video.footage import Footage
from xvad_engine.video.frames import Frame, Moment


class Report:
    def __init__(self, folder: ResultFolder) -> None:
        self._folder = folder
        self._pages = folder.path / "report"
        self._training: dict[Segment, Footage | None] = {}
        self.index = folder.path / "report.html"

    def discard(self, stem: str) -> None:
        """Remove what an earlier run showed for a video of this name."""
        (self._pages / _page_name(stem)).unlink(missing_ok=True)
        shutil.rmtree(self._pages / _stills_folder(stem), ignore_errors=True)

    def add(
        self,
        stem: str,
        footage: Footage,
        model: Model,
        result: Result,
        label: Callable[[Frame], Objects | None],
    ) -> None:
        peaks: dict[int, str] = {}
        objects = {}
        for frame in footage.frames_at([result.trace.moment(alarm.peak_frame) for alarm in result.events]):
            peaks |= self._stills(stem, "frame", [frame])
            if found := label(frame):
                objects[frame.moment.frame] = found
        self._folder.add_objects(stem, objects)

        wanted: dict[Segment, list[Moment]] = defaultdict(list)
        for alarm in result.events:
            if nearest := alarm.explanation.nearest_normal:
                segment, moment = model.locate(nearest.sha256, nearest.frame)
                wanted[segment].append(moment)
        normal: dict[tuple[str, int], str] = {}
        for segment, moments in wanted.items():
            if source := self._training_footage(segment):
                stills = self._stills(stem, f"normal-{segment.sha256[:12]}", source.frames_at(moments))
                normal |= {(segment.sha256, frame): url for frame, url in stills.items()}

        outline = result.trace.outline(TRACE_POINTS)
        alarms = []
        for alarm in sorted(result.events, key=lambda a: a.rank):
            nearest = alarm.explanation.nearest_normal
            nearest_url = normal.get((nearest.sha256, nearest.frame)) if nearest else None
            figure = Figure(
                alarm.explanation, peaks.get(alarm.peak_frame), nearest_url, objects.get(alarm.peak_frame)
            )
            alarms.append((alarm, figure, trace_panel(result.trace, outline, alarm)))
        plain_trace = trace_panel(result.trace, outline, None)
        _render(
            self._pages / _page_name(stem),
            "report_video.html",
            stem=stem,
            alarms=alarms,
            plain_trace=plain_trace,
        )

    def write_index(self) -> None:
        pages = {stem: self._link(_page_name(stem)) for stem in self._folder.videos}
        rows = [
            (a.video, a, Figure(a.explanation, self._link(_still_name(a.video, "frame", a.peak_frame))))
            for a in self._folder.alarms
        ]
        _render(self.index, "report_index.html", videos=pages, rows=rows)

    def _link(self, name: str) -> str | None:
        return quote(f"report/{name}") if (self._pages / name).exists() else None

    def _stills(self, stem: str, kind: str, frames: Iterable[Frame]) -> dict[int, str]:
        urls = {}
        for frame in frames:
            name = _still_name(stem, kind, frame.moment.frame)
            with replacing(self._pages / name) as scratch:
                scratch.write_bytes(jpeg(frame))
            urls[frame.moment.frame] = quote(name)
        return urls

    def _training_footage(self, segment: Segment) -> Footage | None:
        """The footage, if it is still where the fit found it and unchanged."""
        if segment not in self._training:
            self._training[segment] = None
            if segment.path:
                try:
                    footage = one_video(segment.path, segment.fps)
                    self._training[segment] = footage if footage.digest() == segment.sha256 else None
                except InputError:
                    pass
        return self._training[segment]


def _page_name(stem: str) -> str:
    return fitting_name(stem, ".html")


def _stills_folder(stem: str) -> str:
    return fitting_name(stem, ".frames")


def _still_name(stem: str, kind: str, frame: int) -> str:
    return f"{_stills_folder(stem)}/{kind}-{frame}.jpg"


def _render(path: Path, template: str, **context: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(page(template, **context), "utf-8")
