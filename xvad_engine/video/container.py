"""Opening a video file with FFmpeg, and nothing but that file."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from typing import IO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from xvad_engine.errors import InputError
from xvad_engine.limits import CLOCK_YEARS, MIN_FPS, PIXELS

# Playlists and concat scripts are absent on purpose: FFmpeg would follow them to other files.
FORMATS = (
    "mov,matroska,avi,asf,mpegts,mpeg,dhav,h264,hevc,m4v,mjpeg,mpjpeg,flv,ogg,ivf,mxf,dv,gif,yuv4mpegpipe"
)
BARE = "h264", "hevc", "mjpeg", "mpjpeg"  # streams with no timestamps
STATE_THEIR_LENGTH = "mov", "matroska", "avi", "asf", "flv", "mxf"  # for the others, FFmpeg estimates it
# Files in these formats are joined by appending one to another, so one timestamp may name several frames.
JOINABLE = "mpegts", "mpeg"
WRAP_TICKS = 2**33  # their timestamps go back to zero here, which is every 26.5 hours
BROWSER_TYPES = {
    ("mov", "h264"): "video/mp4",
    ("matroska", "vp8"): "video/webm",
    ("matroska", "vp9"): "video/webm",
}
FASTEST_CAMERA = 240  # above this, a stream states the tick of its clock
PICTURE_CODECS = "mjpeg", "png", "bmp"


@dataclass
class Decoder:
    container: InputContainer
    stream: VideoStream
    reached: Callable[[int], None]  # is told how many bytes into the file it is
    faults: int = 0  # packets that could not be read
    early: int = 0  # packets before the first keyframe
    hidden: bool = False  # an edit list hides some that were read

    @property
    def format(self) -> str:
        return self.container.format.name.split(",")[0]

    @property
    def tick(self) -> Fraction:
        return self.stream.time_base or Fraction(1, av.time_base)

    @property
    def seekable(self) -> bool:
        """Return whether a seek to a timestamp is sure to find the first frame that has it."""
        return self.format not in JOINABLE

    @property
    def wrap(self) -> int | None:
        """Return the value at which the timestamps go back to zero, if they do."""
        return WRAP_TICKS if self.format in JOINABLE else None

    @property
    def rate(self) -> Fraction | None:
        """Where a bare stream states none, FFmpeg would call it 25."""
        if self.format in ("mjpeg", "mpjpeg"):
            return None
        if self.format in ("h264", "hevc"):
            # Not `guessed_rate`, which gives the rate of fields where that is near 25.
            stated = self.stream.codec_context.framerate
            return stated if stated and MIN_FPS <= stated <= FASTEST_CAMERA else None
        return self.stream.guessed_rate

    @property
    def duration(self) -> float | None:
        first = self.stream.start_time or 0
        if self.wrap and first // self.wrap != (first + (self.stream.duration or 0)) // self.wrap:
            return None  # only the frames between its ends can tell a wrap from a join
        if self.format == "avi" and self.stream.frames:  # FFmpeg scales the other down to what is left
            return float(self.stream.frames * self.tick)
        if self.stream.duration and self.format != "asf":
            return float(self.stream.duration * self.tick)
        # These state where the recording ends, not how long it is.
        start = (self.container.start_time or 0) if self.format in ("matroska", "asf", "flv") else 0
        return (self.container.duration - start) / av.time_base if self.container.duration else None

    @property
    def promised(self) -> float:
        """Seconds, by a header that should know; or else 0."""
        return (self.format in STATE_THEIR_LENGTH and self.duration) or 0

    @property
    def stated_start(self) -> str:
        with suppress(ValueError, OverflowError):
            if self.format == "dhav":  # its timestamps are the recorder's clock
                stated = datetime.fromtimestamp((self.container.start_time or 0) / av.time_base, UTC)
            else:
                stated = datetime.fromisoformat(self.container.metadata.get("creation_time", ""))
            stated = stated.astimezone(UTC) if stated.tzinfo else stated
            if stated.year in CLOCK_YEARS:
                return stated.replace(tzinfo=None).isoformat()
        return ""

    def browser_type(self, first: av.VideoFrame) -> str:
        plain = first.format.name in ("yuv420p", "yuvj420p") and first.pts == 0 and not first.interlaced_frame
        # A browser refuses the whole file if it can't decode the sound, and recorders favour G.711.
        sound = all(
            s.codec_context and s.name in ("aac", "opus", "vorbis") for s in self.container.streams.audio
        )
        whole = not (self.early or self.hidden or self.faults) and len(self.container.streams.video) == 1
        return (
            BROWSER_TYPES.get((self.format, self.stream.name or ""), "") if plain and sound and whole else ""
        )

    def decode(self) -> Iterator[av.VideoFrame]:
        """Every frame that can be decoded from the present position, in presentation order."""
        # AVI stores no presentation times, so B-frames come out in the right order with each other's stamps.
        stamps: list[int] = []
        for packet in self._packets():
            if self.format == "avi" and packet is not None and packet.dts is not None:
                packet.pts = packet.dts
                heapq.heappush(stamps, packet.dts)
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.faults += 1
                continue
            for frame in frames:
                while frame.key_frame and stamps and stamps[0] < (frame.pts or 0):  # those gave no frame
                    heapq.heappop(stamps)
                if stamps:
                    frame.pts = heapq.heappop(stamps)
                self.faults += frame.is_corrupt
                yield frame

    def _packets(self) -> Iterator[av.Packet | None]:
        keyed = False
        try:
            for packet in self.container.demux(self.stream):
                if not packet.size:
                    continue
                self.reached(packet.pos or 0)
                self.hidden |= packet.is_discard
                keyed |= packet.is_keyframe
                self.early += not keyed
                # MPEG-TS calls a packet corrupt wherever two files were joined.
                self.faults += packet.is_corrupt and self.format != "mpegts"
                # With no keyframe to build on, most decoders give a grey smear. H.264's waits by itself.
                if keyed or self.stream.name == "h264":
                    yield packet
        except av.FFmpegError:
            self.faults += 1
        except IndexError:  # PyAV's, after the last packet of a file in which another stream began late
            pass
        yield None  # drains the decoder


def recordings(container: InputContainer) -> list[VideoStream]:
    """Its video streams, less cover art, which is not always marked as such."""
    streams = [
        s for s in container.streams.video if s.codec_context and not s.disposition & Disposition.attached_pic
    ]
    return [s for s in streams if s.frames > 1 or (s.frames == 0 and s.name not in PICTURE_CODECS)] or streams


@contextmanager
def open_decoder(name: str, file: IO[bytes], reached: Callable[[int], None]) -> Iterator[Decoder]:
    options = {"protocol_whitelist": "none", "format_whitelist": FORMATS}
    try:
        container = av.open(file, "r", container_options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError):
        raise _unopened(name, file) from None
    with container:
        if not (streams := recordings(container)):
            cause = "the file holds no picture that can be decoded"
            raise InputError(name, cause, "Export the recording again as H.264 MP4")
        stream = streams[0]
        PIXELS.check(name, stream.width * stream.height)
        stream.thread_type = "AUTO"
        yield Decoder(container, stream, reached)


def _unopened(name: str, file: IO[bytes]) -> InputError:
    file.seek(4)
    if file.read(4) == b"ftyp":  # FFmpeg has the same error for this as for a letter
        cause = "this MP4 has no index, so its recording was never finished, or the copy was cut short"
        return InputError(name, cause, "Stop the recording, and export or copy it again")
    cause = "this is not a video in a format that can be read, and playlists and scripts are not followed"
    return InputError(name, cause, "Check that it plays, or export the recording itself as MP4")
