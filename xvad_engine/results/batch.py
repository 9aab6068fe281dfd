"""Scoring many videos into one folder: every score first, and only then pictures and object labels."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from xvad_engine.api import Reference, Result
from xvad_engine.errors import InputError
from xvad_engine.objects.choice import settle_labeller
from xvad_engine.objects.labelling import failed, label_image
from xvad_engine.objects.records import Objects
from xvad_engine.observer import Observer
from xvad_engine.results.folder import ResultFolder, VideoFacts
from xvad_engine.results.report import Report
from xvad_engine.video.find import name_stems
from xvad_engine.video.footage import Footage, Frame


class Batch:
    def __init__(self, path: Path, reference: Reference, observer: Observer) -> None:
        reference.check_models()  # once, so that a missing model isn't blamed on each video
        path.mkdir(parents=True, exist_ok=True)
        self._reference, self._observer = reference, observer
        self._folder = ResultFolder(path)
        self._report = Report(self._folder, reference.model)
        self.scored: list[tuple[str, Footage, Result]] = []

    def score(self, videos: Iterable[Footage]) -> Iterator[tuple[str, Result]]:
        """Give each video's stem and result once its scores are written. An interruption keeps them."""
        try:
            for stem, footage in name_stems(videos).items():
                try:
                    self.scored.append((stem, footage, self._score(stem, footage)))
                except InputError as error:
                    self._observer.skip(error)
                else:
                    yield stem, self.scored[-1][2]
        finally:
            self._folder.save()
            if self._report.index.exists():
                self._report.write_index()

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
            for stem, footage, result in self.scored:
                try:
                    self._report.add(stem, footage, result, label)
                except InputError as error:
                    self._observer.skip(error)
        finally:
            self._folder.save()
            self._report.write_index()
        return self._report.index

    def _score(self, stem: str, footage: Footage) -> Result:
        footage.probe()
        result, digest = self._reference.score_footage(footage, self._observer), footage.digest()
        spans = [(s.first_frame, s.last_frame) for s in self._reference.model.segments if s.sha256 == digest]
        if spans:
            self._observer.note(
                f"{footage.name}: the reference was fitted on this footage, so it looks normal."
            )
        self._folder.add(stem, result.trace, result.events, VideoFacts(result.black_lead, tuple(spans)))
        self._report.discard(stem)
        return result
