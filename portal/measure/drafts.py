"""Label files that have been read, and are shown before they are used."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from portal.measure.models import LabelDraft, Labels
from portal.scenes.adding import name_on_disk
from portal.scenes.models import Purpose, Scene, Video, changing, record
from portal.scenes.playback import counting_job, is_counted
from portal.scenes.stored import timeline_of
from portal.teams.models import User
from xvad_engine.errors import InputError
from xvad_engine.evaluation import labels as files
from xvad_engine.evaluation.figures import spans_of
from xvad_engine.evaluation.truth import Truth, agreed, told
from xvad_engine.observer import Listener
from xvad_engine.video.suffixes import ZIP_SUFFIX

SUFFIXES = *files.SUFFIXES, ZIP_SUFFIX
WIDTH, THINNEST = 1000, 3  # of a timeline, and of a mark on it
NOTES_KEPT = 20


@dataclass
class Row:
    """One video's labels. With neither `said` nor `error`, its frames are still being counted."""

    video: Video
    truths: list[Truth]
    omitted: bool
    replaces: bool
    said: str = ""
    error: str = ""
    length: float = 0.0
    marks: list[tuple[int, int]] = field(default_factory=list)  # each one's place and width


def draft_labels(scene: Scene, user: User, uploads: Sequence[UploadedFile]) -> LabelDraft:
    by_name = defaultdict(list)
    for video in scene.videos.filter(purpose=Purpose.TEST):
        by_name[video.name].append(video)
    if not by_name:
        raise InputError(scene.name, "there is no footage to label", "Upload the videos to search first")
    known, notes = _read(uploads, list(by_name))
    labelled = set(Labels.objects.filter(video__scene=scene).values_list("video", flat=True))
    truths: dict[str, list[Truth]] = {}
    for name, said in known.by_video.items():
        if len({video.sha256 for video in by_name[name]}) > 1:
            notes.append(f"Several videos are called {name}, so none of them is labelled.")
            continue
        # A table about other videos doesn't wipe this one's labels.
        truths |= {
            str(v.pk): said for v in by_name[name] if name not in known.omitted or v.pk not in labelled
        }
    if notes[NOTES_KEPT:]:
        notes[NOTES_KEPT:] = [f"There are {len(notes) - NOTES_KEPT} more such notes."]
    LabelDraft.objects.filter(scene=scene, user=user).delete()
    return LabelDraft.objects.create(
        scene=scene, user=user, truths_json=msgspec.to_builtins(truths), omitted=known.omitted, notes=notes
    )


def rows_of(draft: LabelDraft) -> list[Row]:
    truths = msgspec.convert(draft.truths_json, dict[str, list[Truth]])
    rows = []
    for video in draft.scene.videos.filter(pk__in=truths).select_related("labels"):
        rows.append(
            row := Row(video, truths[str(video.pk)], video.name in draft.omitted, hasattr(video, "labels"))
        )
        if not is_counted(video, whole=True):
            row.error = counting_job(video).error
            continue
        times = timeline_of(video)["time"]
        try:
            # Only analysis tells whether its first frame is black. The Measure page checks again.
            spans = spans_of(
                agreed(row.truths, video.name, times, video.black_lead or not video.extractions.exists())
            )
        except InputError as error:
            row.error = str(error)
            continue
        row.said, row.length = told(spans, times), float(times[-1])
        places = np.round(times / (row.length or 1) * WIDTH).astype(int)
        marks = {(min(places[a], WIDTH - THINNEST), max(places[b] - places[a], THINNEST)) for a, b in spans}
        row.marks = sorted(marks)
    return rows


def apply(draft: LabelDraft, user: User) -> int:
    """How many videos were labelled."""
    usable = [row for row in rows_of(draft) if not row.error]
    with changing(draft.scene_id):
        present = set(draft.scene.videos.values_list("pk", flat=True))
        for row in (usable := [row for row in usable if row.video.pk in present]):
            Labels.objects.update_or_create(
                video=row.video, defaults={"truths_json": msgspec.to_builtins(row.truths)}
            )
        if usable:
            record(draft.scene_id, user, f"uploaded labels for {len(usable)} video{'s' * (len(usable) > 1)}")
        draft.delete()
    return len(usable)


def _read(uploads: Sequence[UploadedFile], names: list[str]) -> tuple[files.Labels, list[str]]:
    if not uploads:
        raise InputError("Labels", "no file was chosen", "Choose one or more")
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        folder, heard = Path(scratch, "The labels"), Listener()
        folder.mkdir()
        for upload in uploads:
            path = folder / name_on_disk(upload.name or "")
            if path.suffix.lower() not in SUFFIXES or path.exists():
                raise InputError(path.name, "this is no label file, or is given twice", files.FORMATS)
            with path.open("wb") as copy:
                copy.writelines(upload.chunks())
        try:
            known = files.label_videos(folder if uploads[1:] else path, dict.fromkeys(names, ""), heard)
        except InputError as error:
            raise (heard.errors[0] if heard.errors else error) from None
    return known, [*map(str, heard.errors), *heard.notes]
