"""`ablate`: from footage and labels to the paper's studies."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from xvad_engine.errors import InputError
from xvad_engine.evaluation.labels import label_videos
from xvad_engine.evaluation.studies import Finding, Labelled, run_studies
from xvad_engine.evaluation.truth import agreed
from xvad_engine.fits import extract_all, read_training
from xvad_engine.observer import Observer
from xvad_engine.options import MAX_WIDTH
from xvad_engine.reference.training import Segment
from xvad_engine.video.find import PathLike, find_footage, name_stems


def ablate(
    train: PathLike | Iterable[PathLike],
    test: PathLike | Iterable[PathLike],
    labels: PathLike,
    *,
    flow: str = "auto",
    fps: float | None = None,
    width: int = MAX_WIDTH,
    observer: Observer | None = None,
) -> list[Finding]:
    """The paper's method on this footage, and then with one thing changed at a time. Pixels are read once."""
    observer = observer or Observer()
    videos = name_stems(find_footage(test, fps, observer))
    known = label_videos(Path(labels), {stem: video.path for stem, video in videos.items()}, observer)
    if not known.by_video:
        raise InputError(labels, "none of these labels names a test video", "Check that the names agree")
    with TemporaryDirectory(prefix="xvad-") as scratch:
        settings, training = read_training(train, "paper", flow, fps, width, Path(scratch), observer)
        labelled = [(videos[stem], Segment(stem, videos[stem].digest())) for stem in known.by_video]
        tests = [
            Labelled(item, partial(agreed, known.by_video[item.segment.name], item.segment.name))
            for item in extract_all(labelled, settings, Path(scratch), observer)
        ]
        if not tests:
            raise InputError(labels, "no video that it labels could be read", "Check the test footage")
        observer.begin("Fitting each variant")
        return run_studies(settings, training, tests, observer)
