"""`fit` and `scan`: from footage to a reference, with features kept on disk meanwhile."""

import threading
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from xvad_engine.api import Reference, Result
from xvad_engine.devices import find_device
from xvad_engine.errors import InputError
from xvad_engine.features.chunk import Features
from xvad_engine.features.extract import Extractor, check_models
from xvad_engine.features.fixed import require_fixed
from xvad_engine.features.settings import Settings, choose_settings
from xvad_engine.flow.interface import settle_flow
from xvad_engine.observer import Observer
from xvad_engine.options import DEFAULT_METHOD, MAX_WIDTH, METHODS, check_false_alarms, choose
from xvad_engine.reference.activity import with_activity
from xvad_engine.reference.cameras import name_other_cameras
from xvad_engine.reference.methods import fit_model
from xvad_engine.reference.training import Segment, Training, in_order, require_enough
from xvad_engine.video.find import PathLike, find_footage, one_video
from xvad_engine.video.footage import Footage


def fit(
    paths: PathLike | Iterable[PathLike],
    *,
    method: str = DEFAULT_METHOD,
    flow: str = "auto",
    fps: float | None = None,
    width: int = MAX_WIDTH,
    false_alarms: float | None = None,
    observer: Observer | None = None,
) -> Reference:
    """Learn normal from these videos, or the videos in these folders."""
    observer = observer or Observer()
    check_false_alarms(false_alarms, choose("method", method, METHODS))
    with TemporaryDirectory(prefix="xvad-") as scratch:
        settings, training = read_training(paths, method, flow, fps, width, Path(scratch), observer)
        observer.begin("Calibrating")
        return Reference(fit_model(settings, training, observer, false_alarms=false_alarms))


def read_training(
    paths: PathLike | Iterable[PathLike],
    method: str,
    flow: str,
    fps: float | None,
    width: int,
    scratch: Path,
    observer: Observer,
) -> tuple[Settings, list[Training]]:
    """The settings that suit this footage, and its features, which are kept in `scratch`."""
    settled, usable, sizes = settle_flow(flow, method), [], []
    if method == "full":  # while the helper vets the footage
        threading.Thread(target=import_module, args=["torch"]).start()
    for footage in find_footage(paths, fps, observer):
        try:
            sizes.append(_vet(footage, method))
            usable.append((footage, Segment(footage.name, footage.digest(), footage.path, fps)))
        except InputError as error:
            observer.skip(error)
    require_enough({segment.sha256: segment.name for _, segment in usable}.values(), method)
    settings = with_quickest_precision(choose_settings(sizes, settled, width, method))
    if not settings.is_full:  # the full method's own views tell, and leave such videos out
        name_other_cameras([footage for footage, _ in usable], observer)
    check_models(settings)  # a bad checkpoint stops the fit here, and isn't blamed on each video

    training = in_order(extract_all(usable, settings, scratch, observer), method, observer)
    if (raised := with_activity(settings, training)) != settings:
        sources = {segment: footage for footage, segment in usable}
        again = [(sources[item.segment], item.segment) for item in training]
        training = in_order(extract_all(again, raised, scratch, observer), method, observer)
    return raised, training


def with_quickest_precision(settings: Settings) -> Settings:
    """Return the settings with the precision in which this machine runs the appearance model quickest."""
    if not settings.is_full:
        return settings
    from xvad_engine.features.linear import quickest  # PyTorch is slow to import

    return replace(settings, precision=str(quickest(find_device())).removeprefix("torch."))


def scan(path: PathLike, *, fps: float | None = None, observer: Observer | None = None) -> Result:
    """A video's oddest moments, with no other footage: each block of time is scored against the rest."""
    return scan_footage(one_video(path, fps), fps, observer or Observer())[1]


def scan_footage(footage: Footage, fps: float | None, observer: Observer) -> tuple[Reference, Result]:
    settings = with_quickest_precision(choose_settings([_vet(footage, "full")], method="full"))
    segment, extractor = (
        Segment(footage.name, footage.digest(), footage.path, fps),
        Extractor(footage.name, settings),
    )
    with TemporaryDirectory(prefix="xvad-") as scratch:
        observer.begin(footage.name)
        training = _spool(segment, extractor.read(footage, observer), Path(scratch))
        observer.begin("Comparing each part with the rest")
        reference = Reference(fit_model(settings, [training], observer, scan=True))
        return reference, Result(
            *reference.search(training.chunks(Features), segment.sha256), extractor.black_lead
        )


def _vet(footage: Footage, method: str) -> tuple[int, int]:
    """Its size, if normal can be learnt from it."""
    info = footage.probe()
    if method == "full":
        require_fixed(footage)
    return info.width, info.height


def extract_all(
    videos: Sequence[tuple[Footage, Segment]], settings: Settings, scratch: Path, observer: Observer
) -> Iterator[Training]:
    for number, (footage, segment) in enumerate(videos, 1):
        observer.begin(
            f"{footage.name} ({number} of {len(videos)}{', second pass' if settings.activity else ''})"
        )
        try:
            yield _spool(segment, Extractor(footage.name, settings).read(footage, observer), scratch)
        except InputError as error:
            observer.skip(error)


def _spool(segment: Segment, chunks: Iterable[Features], scratch: Path) -> Training:
    files = []
    for features in chunks:
        files.append(scratch / uuid.uuid4().hex)
        with files[-1].open("wb") as file:
            features.write(file, compress=False)
    return Training.stored(segment, files, lambda path: path.open("rb"))
