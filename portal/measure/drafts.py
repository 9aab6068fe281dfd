"""Label files that have been read, and are shown before they are used."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404
from django.template.defaultfilters import pluralize

from portal.measure.labels import labelled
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
TABLES = *files.TABLES, ".txt"
WIDTH, THINNEST = 1000, 3  # of a timeline, and of a mark on it
NOTES_KEPT = 20


@dataclass
class Row:
    """One video's labels. With neither `said` nor `error`, its frames are still being counted."""

    video: Video
    truths: list[Truth]
    omitted: bool  # by a table of events, which says that nothing happens in it
    earlier: Labels | None
    keeps: bool = False  # its earlier labels, which it can only if it is omitted
    said: str = ""
    error: str = ""
    length: float = 0.0
    marks: list[tuple[int, int]] = field(default_factory=list)  # each one's place and width

    @property
    def replaces(self) -> bool:
        return self.earlier is not None and not self.keeps

    @property
    def is_contested(self) -> bool:
        """Whether the table has no row for a video whose earlier labels have events."""
        return self.omitted and self.earlier is not None and _has_events(self.earlier.truths)


def draft_labels(scene: Scene, user: User, uploads: Sequence[UploadedFile]) -> LabelDraft:
    by_name = defaultdict(list)
    for video in scene.videos.filter(purpose=Purpose.TEST):
        by_name[video.name].append(video)
    if not by_name:
        raise InputError(scene.name, "there is no footage to label", "Upload the videos to search first")
    known, notes = _read(uploads, list(by_name))
    truths: dict[str, list[Truth]] = {}
    for name, said in known.by_video.items():
        if len({video.sha256 for video in by_name[name]}) > 1:
            notes.append(f"Several videos are called {name}, so none of them is labelled.")
            continue
        truths |= {str(video.pk): said for video in by_name[name]}
    if others := labelled(scene).exclude(pk__in=truths).count():
        notes.insert(0, f"{others} other video{pluralize(others, ' keeps its,s keep their')} earlier labels.")
    if notes[NOTES_KEPT:]:
        notes[NOTES_KEPT:] = [f"There are {len(notes) - NOTES_KEPT} more such notes."]
    LabelDraft.objects.filter(scene=scene, user=user).delete()
    return LabelDraft.objects.create(
        scene=scene, user=user, truths_json=msgspec.to_builtins(truths), omitted=known.omitted, notes=notes
    )


def rows_of(draft: LabelDraft) -> list[Row]:
    """Return what the draft says of each video, and what would become of the labels that it has now."""
    truths = msgspec.convert(draft.truths_json, dict[str, list[Truth]])
    rows = [
        Row(video, truths[str(video.pk)], video.name in draft.omitted, getattr(video, "labels", None))
        for video in draft.scene.videos.filter(pk__in=truths).select_related("labels")
    ]
    _keep_unless_corrected(rows)
    for row in rows:
        video = row.video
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


def _keep_unless_corrected(rows: Sequence[Row]) -> None:
    """Decide which omitted videos keep their labels.

    A table that has rows for the same videos as an earlier table is a correction of it, so the rows that it
    lacks were removed on purpose. Any other table is about other videos, and takes nothing away.
    """
    corrected = {_table_of(row.earlier) for row in rows if row.earlier and not row.omitted} - {None}
    for row in rows:
        row.keeps = row.is_contested and row.earlier is not None and _table_of(row.earlier) not in corrected


def _table_of(labels: Labels) -> tuple[int, str] | None:
    """Return the upload and the name of the table whose rows gave these labels, if any did."""
    for truth in labels.truths:
        if truth.frames is None and _has_events([truth]) and truth.source.lower().endswith(TABLES):
            return labels.upload, truth.source
    return None


def _has_events(truths: Sequence[Truth]) -> bool:
    return any(truth.spans or truth.seconds for truth in truths)


def apply(draft: LabelDraft, user: User, keep: Mapping[str, bool]) -> int:
    """Use the labels, and return how many videos got them.

    `keep` has a person's choices, by each video's id, of whether an omitted video keeps its labels.
    """
    usable = [
        row
        for row in rows_of(draft)
        if not row.error and not (row.is_contested and keep.get(str(row.video.pk), row.keeps))
    ]
    with changing(draft.scene_id):
        if not LabelDraft.objects.filter(pk=draft.pk).delete()[0]:
            raise Http404  # it has just been used or discarded
        present = set(draft.scene.videos.values_list("pk", flat=True))
        usable = [row for row in usable if row.video.pk in present]
        for row in usable:
            fields = {"truths_json": msgspec.to_builtins(row.truths), "upload": draft.pk}
            Labels.objects.update_or_create(video=row.video, defaults=fields)
        if usable:
            record(draft.scene_id, user, f"uploaded labels for {len(usable)} video{pluralize(len(usable))}")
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
