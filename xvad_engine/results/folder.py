"""Scores, events and what is known about each video. A later run adds to an earlier one."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from xvad_engine.errors import InputError
from xvad_engine.explain.records import Alarm
from xvad_engine.files import replacing
from xvad_engine.objects.records import Detection, Objects
from xvad_engine.trace import Trace


@dataclass(frozen=True)
class VideoFacts:
    """What evaluation needs, and a scores file can't say."""

    black_lead: bool = False
    fitted_on: tuple[tuple[int, int | None], ...] = ()  # spans of frames that the reference learnt from
    source: str = ""  # its folder and name, which tell apart videos of one stem


@dataclass(frozen=True)
class VideoAlarm(Alarm):
    video: str  # the stem
    objects: Objects | None = None  # in the peak frame, once it has been labelled
    candidate: Detection | None = None


class ResultFolder:
    """Changes reach `events.json` and `videos.json` on `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.videos: dict[str, VideoFacts] = _read(path / "videos.json", dict[str, VideoFacts], {})
        self.alarms: list[VideoAlarm] = _read(path / "events.json", list[VideoAlarm], [])

    def add(self, stem: str, trace: Trace, alarms: list[Alarm], facts: VideoFacts) -> None:
        with replacing(self.path / f"{stem}.csv") as scratch, scratch.open("w", newline="") as file:
            file.writelines(trace.csv())
        self.videos[stem] = facts
        self.alarms = [alarm for alarm in self.alarms if alarm.video != stem]
        self.alarms += [VideoAlarm(**vars(alarm), video=stem) for alarm in alarms]

    def add_objects(self, stem: str, by_frame: dict[int, Objects]) -> None:
        for index, alarm in enumerate(self.alarms):
            if alarm.video == stem and (objects := by_frame.get(alarm.peak_frame)):
                self.alarms[index] = replace(
                    alarm, objects=objects, candidate=alarm.explanation.candidate(objects)
                )

    def save(self) -> None:
        self.videos = {stem: f for stem, f in self.videos.items() if (self.path / f"{stem}.csv").exists()}
        present = (alarm for alarm in self.alarms if alarm.video in self.videos)
        self.alarms = sorted(present, key=lambda alarm: (alarm.rank, alarm.video))
        for name, content in (("events.json", self.alarms), ("videos.json", self.videos)):
            with replacing(self.path / name) as scratch:
                scratch.write_text(json.dumps(msgspec.to_builtins(content)) + "\n")


def _read(path: Path, kind: Any, default: object) -> Any:
    if not path.exists():
        return default
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except msgspec.DecodeError:
        cause = "this file is damaged, or was not written by X-VAD"
        raise InputError(path, cause, "Remove it, or use another folder") from None
