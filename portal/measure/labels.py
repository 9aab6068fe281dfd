"""Uploaded labels, and the videos that they belong to."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

import msgspec
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from portal.measure.models import Labels
from portal.scenes.models import Purpose, Scene, Video, changing, record
from portal.scenes.stored import timeline_of
from portal.teams.models import User
from xvad_engine.errors import InputError, printable
from xvad_engine.evaluation.figures import Span, spans_of
from xvad_engine.evaluation.labels import READERS
from xvad_engine.evaluation.uploads import Understood, read_apart


def labelled(scene: Scene) -> QuerySet[Video]:
    return scene.videos.filter(purpose=Purpose.TEST, labels__isnull=False).select_related("labels")


def labelled_spans(video: Video, frames: int) -> list[Span]:
    """None where it has no labels, or they don't fit it; the Measure page says which."""
    with suppress(InputError, Labels.DoesNotExist):
        return spans_of(video.labels.flags(frames, video.black_lead))
    return []


def add_labels(scene: Scene, user: User, files: Sequence[UploadedFile]) -> tuple[int, list[str]]:
    """How many videos were labelled, and whatever else the user should know."""
    by_stem = defaultdict(list)
    for video in scene.videos.filter(purpose=Purpose.TEST):
        by_stem[video.stem].append(video)
    if not by_stem:
        raise InputError(scene.name, "there is no footage to label", "Upload the videos to search first")
    understood, count = _read(files, list(by_stem)), 0
    notes = understood.notes
    with changing(scene.pk):
        for stem, truths in understood.by_video.items():
            video, *twins = by_stem[stem]
            if stem in understood.omitted and Labels.objects.filter(video__in=by_stem[stem]).exists():
                continue  # a table about other videos doesn't wipe this one's labels
            if any(twin.sha256 != video.sha256 for twin in twins):
                notes.append(f"Several videos are called {stem}, so none of them was labelled.")
                continue
            said = msgspec.to_builtins(truths)
            try:
                if video.extractions.exists():
                    Labels(video=video, truths_json=said).flags(len(timeline_of(video)), video.black_lead)
            except InputError as error:
                notes.append(str(error))
                continue
            for each in by_stem[stem]:
                Labels.objects.update_or_create(video=each, defaults={"truths_json": said})
                count += 1
        if count:
            record(scene.pk, user, f"uploaded labels for {count} video{'s' * (count > 1)}")
    return count, notes


def remove_labels(video: Video, user: User) -> None:
    with changing(video.scene_id):
        if Labels.objects.filter(video=video).delete()[0]:
            record(video.scene_id, user, f"removed the labels of {video}")


def _read(files: Sequence[UploadedFile], stems: list[str]) -> Understood:
    if not files:
        raise InputError("Labels", "no file was chosen", "Choose one or more")
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        folder = Path(scratch, "The labels")
        folder.mkdir()
        for file in files:
            path = folder / PurePath(printable(file.name or "")).name.encode()[-200:].decode(errors="ignore")
            if path.suffix.lower() not in READERS or path.exists():
                raise InputError(
                    path.name, "this is no label file, or is given twice", f"Give {', '.join(READERS)} files"
                )
            with path.open("wb") as copy:
                copy.writelines(file.chunks())

        def plain(text: str) -> str:
            return text.replace(f"{folder}{os.sep}", "").replace(f"{scratch}{os.sep}", "")

        try:
            found = read_apart(folder if files[1:] else path, stems)
        except InputError as error:
            raise InputError(*map(plain, error.args)) from None
    return Understood(found.by_video, found.omitted, [*map(plain, found.notes)])
