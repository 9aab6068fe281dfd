"""Scoring many videos into one folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from xvad_engine.api import Reference, Result
from xvad_engine.errors import InputError
from xvad_engine.observer import Observer
from xvad_engine.results.folder import ResultFolder, VideoFacts
from xvad_engine.results.report import Report
from xvad_engine.video.find import name_stems
from xvad_engine.video.footage import Footage


def score_into(
    path: Path, reference: Reference, videos: Iterable[Footage], observer: Observer, *, reports: bool
) -> Iterator[tuple[str, Result]]:
    """Give each video's stem and result once its files are written. An interruption keeps them."""
    path.mkdir(parents=True, exist_ok=True)
    folder = ResultFolder(path)
    report = Report(folder, reference.model)
    try:
        for stem, footage in name_stems(videos).items():
            try:
                footage.probe()
                result = reference.score_footage(footage, observer)
                digest = footage.digest()
                spans = [
                    (s.first_frame, s.last_frame) for s in reference.model.segments if s.sha256 == digest
                ]
                if spans:
                    observer.note(
                        f"{footage.name}: the reference was fitted on this footage, so it looks normal."
                    )
                folder.add(stem, result.trace, result.events, VideoFacts(result.black_lead, tuple(spans)))
                report.discard(stem)
                if reports:
                    report.add(stem, footage, result)
            except InputError as error:
                observer.skip(error)
            else:
                yield stem, result
    finally:
        folder.save()
        if reports or report.index.exists():
            report.write_index()
