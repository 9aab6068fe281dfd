"""Scoring many videos into one folder: every score first, and only then pictures and object labels."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from xvad_engine.api import Reference, Result
from xvad_engine.errors import InputError, printable
from xvad_engine.files import fitting_stem
from xvad_engine.fits import scan_footage
from xvad_engine.objects.choice import settle_labeller
from xvad_engine.objects.labelling import failed, label_image
from xvad_engine.objects.records import Objects
from xvad_engine.observer import Observer
from xvad_engine.reference.model import Model
from xvad_engine.results.folder import ResultFolder, VideoFacts
from xvad_engine.results.report import Report
from xvad_engine.video.find import name_stems
from xvad_engine.video.footage import Footage
from xvad_engine.video.frames import Frame

SOURCE_PARTS = 4


class Batch:
    def __init__(self, path: Path, observer: Observer) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._observer, self._folder = observer, ResultFolder(path)
        self._report = Report(self._folder)
        self._digests: dict[str, str] = {}
        self.scored: list[tuple[str, Footage, Model, Result]] = []

    def score(self, reference: Reference, videos: Iterable[Footage]) -> Iterator[tuple[str, Result]]:
        """Give each video's stem and result once its scores are written. An interruption keeps them."""
        try:
            for stem, footage in name_stems(videos).items():
                try:
                    result = self._score(stem, footage, reference)
                except InputError as error:
                    self._observer.skip(error)
                else:
                    yield stem, result
        finally:
            self._save()

    def scan(self, footage: Footage, fps: float | None) -> tuple[str, Result]:
        (stem,), (reference, result) = name_stems([footage]), scan_footage(footage, fps, self._observer)
        self._add(stem, footage, reference.model, result, ())
        self._save()
        return stem, result

    def report(self, labeller: str, prompts: tuple[str, ...]) -> Path:
        """Write the report for what was scored, and give its first page."""
        name, total, done = settle_labeller(labeller), sum(len(r.events) for *_, r in self.scored), 0
        failure: Objects | None = None

        def label(frame: Frame) -> Objects | None:
            nonlocal done, failure
            done += 1
            self._observer.progress(done / total)
            if name == "none" or failure:
                return failure
            try:
                return label_image(name, prompts, frame.image)
            except Exception as error:  # whatever went wrong in there, the alarms stand
                failure = failed(name, error)
                self._observer.note(f"Objects were not labelled. {failure.error}")
                return failure

        self._observer.begin("Writing the report")
        try:
            for stem, footage, model, result in self.scored:
                try:
                    self._report.add(stem, footage, model, result, label)
                except InputError as error:
                    self._observer.skip(error)
        finally:
            self._folder.save()
            self._report.write_index()
        return self._report.index

    def _score(self, stem: str, footage: Footage, reference: Reference) -> Result:
        footage.probe()
        result, digest = reference.score_footage(footage, self._observer), footage.digest()
        spans = tuple((s.first_frame, s.last_frame) for s in reference.model.segments if s.sha256 == digest)
        if digest in reference.model.footage:
            self._observer.note(
                f"{footage.name}: the reference was fitted on this footage, so it looks normal."
            )
        if (twin := self._digests.setdefault(digest, stem)) != stem:
            self._observer.note(f"{stem}: the same footage as {twin}, so its alarms are listed twice.")
        if stem != footage.stem:
            is_too_long = stem == fitting_stem(footage.stem, ".csv")
            why = "its name is too long" if is_too_long else "another video has its name"
            self._observer.note(f"{footage.path}: {why}, so it is called {stem} here.")
        self._add(stem, footage, reference.model, result, spans)
        return result

    def _add(
        self,
        stem: str,
        footage: Footage,
        model: Model,
        result: Result,
        spans: tuple[tuple[int, int | None], ...],
    ) -> None:
        source = printable("/".join(Path(footage.path).parts[1:][-SOURCE_PARTS:]))
        self._folder.add(stem, result.trace, result.events, VideoFacts(result.black_lead, spans, source))
        self._report.discard(stem)
        self.scored.append((stem, footage, model, result))

    def _save(self) -> None:
        self._folder.save()
        if self._report.index.exists():
            self._report.write_index()
