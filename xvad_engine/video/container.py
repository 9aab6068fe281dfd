"""Opening a video file with FFmpeg, and nothing but that file."""

import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import IO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from xvad_engine.errors import InputError

# Playlists and concat scripts are absent on purpose: FFmpeg would follow them to other files.
FORMATS = "mov,matroska,avi,asf,mpegts,mpeg,dhav,h264,hevc,m4v,mjpeg,flv,ogg,ivf,mxf,dv,gif,yuv4mpegpipe"
BROWSER_TYPES = {
    ("mov", "h264"): "video/mp4",
    ("matroska", "vp8"): "video/webm",
    ("matroska", "vp9"): "video/webm",
}


@dataclass
class Decoder:
    container: InputContainer
    stream: VideoStream
    position: int = 0  # bytes into the file
    faults: int = 0  # packets that could not be read

    @property
    def format(self) -> str:
        return self.container.format.name.split(",")[0]

    @property
    def tick(self) -> Fraction:
        return self.stream.time_base or Fraction(1, av.time_base)

    @property
    def duration(self) -> float | None:
        if self.stream.duration:
            return float(self.stream.duration * self.tick)
        # Matroska states where the recording ends, not how long it is.
        start = (self.container.start_time or 0) if self.format == "matroska" else 0
        return (self.container.duration - start) / av.time_base if self.container.duration else None

    def browser_type(self, first: av.VideoFrame) -> str:
        plain = first.format.name in ("yuv420p", "yuvj420p") and first.pts == 0
        # A browser refuses the whole file if it can't decode the sound, and recorders favour G.711.
        sound = all(
            s.codec_context and s.name in ("aac", "opus", "vorbis") for s in self.container.streams.audio
        )
        return BROWSER_TYPES.get((self.format, self.stream.name or ""), "") if plain and sound else ""

    def decode(self) -> Iterator[av.VideoFrame]:
        """Every frame that can be decoded from the present position, in presentation order."""
        # AVI stores no presentation times, so B-frames come out in the right order with each other's stamps.
        stamps: list[int] | None = [] if self.format == "avi" else None
        for packet in self._packets():
            if stamps is not None and packet is not None and packet.dts is not None:
                heapq.heappush(stamps, packet.dts)
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.faults += 1
                continue
            for frame in frames:
                if stamps:
                    frame.pts = heapq.heappop(stamps)
                yield frame

    def _packets(self) -> Iterator[av.Packet | None]:
        try:
            for packet in self.container.demux(self.stream):
                if packet.size:
                    self.position = packet.pos or self.position
                    self.faults += packet.is_corrupt
                    yield packet
        except av.FFmpegError:
            self.faults += 1
        yield None  # drains the decoder


@contextmanager
def open_decoder(name: str, file: IO[bytes]) -> Iterator[Decoder]:
    options = {"protocol_whitelist": "none", "format_whitelist": FORMATS}
    try:
        container = av.open(file, "r", container_options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError):
        raise InputError(
            name,
            "this is not a video, or its recording was never finished",
            "Check that it plays, or export it again as MP4",
        ) from None
    with container:
        streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not streams or streams[0].codec_context is None:
            raise InputError(
                name,
                "the file holds no picture that can be decoded",
                "Export the recording again as H.264 MP4",
            )
        streams[0].thread_type = "AUTO"
        yield Decoder(container, streams[0])
