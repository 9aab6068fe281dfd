"""Adding videos to a scene, from an upload or from the server's own disk."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files import File

from portal.clock.starts import place
from portal.keeping.strays import unclaimed
from portal.scenes.models import Purpose, Scene, Video, changing, record
from portal.storage import storage
from portal.teams.models import User
from xvad_engine.errors import InputError, NoRateError, printable
from xvad_engine.observer import Listener, Observer
from xvad_engine.trees import is_zip
from xvad_engine.video.find import find_footage
from xvad_engine.video.footage import Footage
from xvad_engine.video.unpack import as_one_file, stored_suffix

NAME_BYTES = 200


@dataclass
class Added:
    videos: list[Video] = field(default_factory=list)  # new, or already there
    new: int = 0
    notes: list[str] = field(default_factory=list)


class _Movable(File):
    def temporary_file_path(self) -> str:
        return str(self.name)


def name_on_disk(name: str) -> str:
    """Near enough for messages to name it, and with its suffix."""
    safe = re.sub(r'[<>:"/\\|?*]', "_", printable(name)).encode()[-NAME_BYTES:].decode(errors="ignore")
    return safe.strip(". ") or "video"


def add_upload(
    scene: Scene,
    user: User,
    path: Path,
    name: str,
    purpose: Purpose,
    fps: float | None,
    spare_fps: float | None = None,
) -> Added:
    """A video or a zip of them, in a file of our own. `spare_fps` is for those that have no rate."""
    heard, added, usable = Listener(), Added(), []
    found = find_footage(path, fps, heard) if is_zip(path) else [Footage(printable(name), str(path), fps)]
    for footage in found:  # all are vetted first, so that a missing rate is asked for once
        try:
            usable.append(_vetted(footage, spare_fps))
        except NoRateError:
            raise
        except InputError as error:
            heard.skip(error)
    for footage in usable:
        try:
            video, new = add_video(scene, user, footage, purpose, linkable=not is_zip(path))
        except InputError as error:
            heard.skip(error)
            continue
        added.videos.append(video)
        added.new += new
        added.notes += filter(None, [twin_notice(video) if new else f"{video} is already here."])
    errors = [InputError(*(part.replace(f"{path.parent}/", "") for part in e.args)) for e in heard.errors]
    if not added.videos:
        raise errors[0]
    added.notes[:0] = [*map(str, errors), *heard.notes]
    return added


def _vetted(footage: Footage, spare_fps: float | None) -> Footage:
    try:
        footage.probe()
    except NoRateError as error:
        if spare_fps is None:
            raise NoRateError(
                error.args[0], error.args[1], "State how many frames a second it was recorded at"
            ) from None
        return _vetted(replace(footage, fps=spare_fps), None)
    return footage


def add_video(
    scene: Scene,
    user: User | None,
    footage: Footage,
    purpose: Purpose,
    observer: Observer | None = None,
    *,
    linkable: bool = False,
) -> tuple[Video, bool]:
    """The video, and whether it is new: the same footage again changes nothing."""
    observer = observer or Observer()
    video = described(scene, footage, purpose, observer)
    alike = scene.videos.filter(name=video.name, purpose=purpose, fps=footage.fps)
    if not linkable and alike.exists() and (same := alike.filter(sha256=footage.digest(observer)).first()):
        return same, False
    with copied(video, footage, observer, linkable=linkable) as claim, changing(scene.pk):
        if same := alike.filter(sha256=video.sha256).first():
            return same, False
        claim()
        save_video(video, user, "uploaded")
    return video, True


def described(scene: Scene, footage: Footage, purpose: Purpose, observer: Observer) -> Video:
    """Not saved, and with no hash or size yet."""
    suffix, info = stored_suffix(footage), footage.probe(observer)
    name, folder = (footage.name + suffix * footage.is_images)[-255:], Video.new_folder(scene)
    return Video(
        scene=scene, name=name, purpose=purpose, folder=folder, suffix=suffix, fps=footage.fps, **asdict(info)
    )


@contextmanager
def copied(
    video: Video, footage: Footage, observer: Observer, *, linkable: bool = False
) -> Iterator[Callable[[], None]]:
    """Stores its original, which stays only if what this gives is called in the transaction that saves it."""
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        own = (linkable and _linked(footage, Path(scratch))) or as_one_file(footage, Path(scratch), observer)
        video.sha256, video.size = own.digest(observer), Path(own.path).stat().st_size
        with unclaimed(video.folder, video.size) as claim:
            with Path(own.path).open("rb") as file:
                storage.save(video.file, _Movable(file))
            yield claim


def save_video(video: Video, user: User | None, verb: str) -> None:
    """The caller is `changing` its scene."""
    if (scene := Scene.objects.filter(pk=video.scene_id).first()) is None:
        raise InputError(video.scene.name, "the scene has just been deleted", "Restore it from the bin")
    video.awaits_score = video.purpose == Purpose.TEST and scene.folders.exists()
    video.save()
    if scene.time_zone:
        place(scene, video)
    record(scene.pk, user, f"{verb} {video} as {Purpose(video.purpose).label}")


def _linked(footage: Footage, scratch: Path) -> Footage | None:
    """Not moved, so that a crash can't lose it. None on a disk without links."""
    with suppress(OSError):
        (link := scratch / "link").hardlink_to(footage.path)
        return replace(footage, path=str(link))
    return None


def twin_notice(video: Video) -> str:
    others = video.scene.videos.exclude(pk=video.pk)
    if twin := others.filter(sha256=video.sha256).first():
        return f"{video} is the same footage as {twin}, which is {twin.get_purpose_display()}."
    if others.filter(name=video.name, purpose=video.purpose).exists():
        return f"Another video here is called {video}. Both are kept, but labels can't tell them apart."
    return ""
