"""Adding, moving and removing a scene's videos."""

import hashlib
from dataclasses import asdict
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import TemporaryUploadedFile

from portal.jobs import lifecycle
from portal.scenes.models import Purpose, Scene, Video, changing, record
from portal.storage import delete_folder
from portal.teams.models import User
from xvad_engine.errors import InputError, printable
from xvad_engine.video.footage import check_rate
from xvad_engine.video.probe import probe_apart
from xvad_engine.video.suffixes import VIDEO_SUFFIXES


def add_upload(
    scene: Scene, user: User, upload: File, purpose: Purpose, fps: float | None
) -> tuple[Video, bool]:
    assert isinstance(upload, TemporaryUploadedFile)  # the only upload handler that is installed
    return add_video(scene, user, upload, Path(upload.temporary_file_path()), purpose, fps)


def add_video(
    scene: Scene, user: User | None, file: File, path: Path, purpose: Purpose, fps: float | None = None
) -> tuple[Video, bool]:
    """The video, and whether it is new: the same file again changes nothing. `file` lies at `path`."""
    name = printable(file.name or "video")
    check_rate(name, fps)
    info = probe_apart(path, name, fps)
    with path.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    suffix = Path(name).suffix.lower()
    video = Video(
        scene=scene,
        name=name,
        purpose=purpose,
        folder=Video.new_folder(scene),
        suffix=suffix if suffix in VIDEO_SUFFIXES else "",
        sha256=sha256,
        size=file.size,
        fps=fps,
        **asdict(info),
    )
    kept = False
    try:
        default_storage.save(video.file, file)
        with changing(scene.pk):
            if same := scene.videos.filter(sha256=sha256, name=name, purpose=purpose, fps=fps).first():
                return same, False
            video.save()
            record(scene.pk, user, f"uploaded {name} as {purpose.label}")
        kept = True
    finally:
        if not kept:
            delete_folder(video.folder)
    return video, True


def twin_notice(video: Video) -> str:
    twin = video.scene.videos.filter(sha256=video.sha256).exclude(pk=video.pk).first()
    return f"{video} is the same footage as {twin}, which is {twin.get_purpose_display()}." if twin else ""


def change_purpose(video: Video, user: User, purpose: Purpose) -> None:
    with changing(video.scene_id):
        Video.objects.filter(pk=video.pk).update(purpose=purpose)
        record(video.scene_id, user, f"moved {video} to {purpose.label}")


def delete_video(video: Video, user: User) -> None:
    with changing(video.scene_id):
        if video.comments.exclude(text="").exists() or video.verdicts.exists() or video.annotations.exists():
            raise InputError(
                video.name,
                "people have judged, discussed or annotated it",
                "It is kept so that their work stays",
            )
        for job in video.jobs.active():
            lifecycle.cancel(job)
        record(video.scene_id, user, f"removed {video}")
        video.comments.all().delete()  # what is left of deleted ones
        video.delete()
    delete_folder(video.folder)
