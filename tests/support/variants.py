"""One clip with one happening, saved in each of the ways that recorders, phones and data sets do."""

import struct
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
from av.stream import Disposition
from av.video.reformatter import ColorRange, Colorspace

from tests.support.planted import Street
from xvad_engine.video.encode import REPEATABLE

SECONDS, FPS = 6.5, 10
FINE = 300  # ticks a second
OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "20", **REPEATABLE},
    "libx265": {"preset": "ultrafast", "crf": "20", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "20", "b": "0"},
    "libsvtav1": {"preset": "12", "crf": "20"},
}
QUANTISER = {"qmin": "3", "qmax": "3"}


@dataclass(frozen=True)
class Variant:
    write: object  # (folder) -> path
    moved: object = lambda time: time  # from the clean clip's time to its own
    fps: float | None = None  # that the user must state
    note: str = ""


@dataclass(frozen=True)
class Clip:
    """The street's walkers, and from 1.5 s on one planted thing or none."""

    seed: int = 31
    cause: str | None = "speed"


clip = Clip()


@cache
def _picture(clip, tick):
    world = Street()
    planted = [world.plant(clip.cause, clip.seed + 1, enters=1.5)] if clip.cause else []
    return next(world.frames(clip.seed, SECONDS, *planted, spacing=6, times=[tick / FINE]))


def at(times):
    return [_picture(clip, round(time * FINE)) for time in times]


def steady(fps=FPS, start=0.0):
    return np.arange(round(start * fps), round(SECONDS * fps)) / fps


def packets(images, times=None, *, codec="libx264", rate=FPS, pix_fmt="yuv420p", options=None, **how):
    """An encoder and what it gives. `setup` is called with it, and `paint` replaces each frame."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.height, encoder.width = images[0].shape[:2]
    encoder.pix_fmt, encoder.framerate = pix_fmt, Fraction(rate)
    encoder.time_base = Fraction(1, rate if times is None else FINE)
    encoder.options = OPTIONS.get(codec, QUANTISER) | (options or {})
    how.get("setup", id)(encoder)
    found = []
    for index, image in enumerate(images):
        frame = how.get("paint", lambda same: same)(av.VideoFrame.from_ndarray(np.ascontiguousarray(image)))
        frame.pts, frame.time_base = index if times is None else round(times[index] * FINE), encoder.time_base
        found += encoder.encode(frame)
    return encoder, found + encoder.encode(None)


def save(path, images=None, times=None, *, before=id, after=id, edit=list, muxer=None, form=None, **how):
    """`before` is called with the container, `after` with its video stream, and `edit` with the packets."""
    setup, codec = how.pop("setup", id), how.get("codec", "libx264")
    with av.open(str(path), "w", format=form, container_options=muxer or {}) as container:
        others = before(container)

        def adopt(encoder):
            if container.format.flags & av.format.Flags.global_header.value:
                encoder.flags |= av.codec.context.Flags.global_header
            setup(encoder)

        encoder, found = packets(images or at(steady()), times, setup=adopt, **how)
        stream = container.add_stream(
            codec, rate=how.get("rate", FPS), options=dict(OPTIONS.get(codec, QUANTISER))
        )
        stream.width, stream.height, stream.pix_fmt = encoder.width, encoder.height, encoder.pix_fmt
        stream.time_base = stream.codec_context.time_base = encoder.time_base
        stream.options |= how.get("options", {})
        setup(stream.codec_context)
        after(stream)
        container.mux(others if isinstance(others, list) else [])
        for packet in edit(found):
            packet.stream = stream
            container.mux(packet)
    return path


def plain(name, change=None, **how):
    return Variant(lambda folder: save(folder / name, change and [*map(change, at(steady()))], **how))


def timed(name, shown, stamps=None, *, moved=lambda time: time, note="", **how):
    """Pictures of the times `shown`, which the file says are of `stamps`."""
    stamps = shown if stamps is None else stamps
    return Variant(lambda folder: save(folder / name, at(shown), stamps, **how), moved, note=note)


def resized(width, height):
    return lambda image: cv2.resize(image, (width, height), interpolation=cv2.INTER_CUBIC)


def sound(codec):
    def add(container):
        stream = container.add_stream(codec, rate=8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, round(8000 * SECONDS)), np.int16), "s16", "mono")
        frame.sample_rate, frame.pts = 8000, 0
        return Later(lambda: [*stream.encode(frame), *stream.encode(None)])

    return add


def cover(marked):
    def add(container):
        stream = container.add_stream("mjpeg", rate=1)
        stream.width, stream.height, stream.pix_fmt = 600, 600, "yuvj420p"
        stream.disposition = Disposition.attached_pic if marked else Disposition.default
        frame = av.VideoFrame.from_ndarray(np.full((600, 600, 3), 200, np.uint8))
        return Later(lambda: [*stream.encode(frame), *stream.encode(None)])

    return add


class Later(list):
    """Packets that can be made only once every stream has been added."""

    def __init__(self, make):
        self._make = make

    def __iter__(self):
        return iter(self._make())


def turned(name, degrees):
    return plain(
        name, lambda image: np.rot90(image, -degrees // 90), after=lambda s: s.set_display_rotation(degrees)
    )


def coloured(name, colorspace, color_range):
    def setup(encoder):
        encoder.colorspace, encoder.color_range = colorspace, color_range

    how = {"format": "yuv420p", "dst_colorspace": colorspace, "dst_color_range": color_range}
    return plain(name, setup=setup, paint=lambda frame: frame.reformat(**how))


def interlaced(folder):
    images, larger = [], resized(832, 468)
    for time in steady():
        top, bottom = map(larger, at([time, time + 0.5 / FPS]))
        top[1::2] = bottom[1::2]
        images.append(top)
    return save(folder / "a.ts", images, options={"x264-params": "cpu-independent=1:tff=1"})


def joined(*sizes):
    """As when a recorder falls back to its smaller stream and returns."""

    def write(folder):
        with (folder / "a.ts").open("wb") as file:
            for times, size in zip(np.array_split(steady(), len(sizes)), sizes, strict=True):
                file.write(
                    save(folder / "part.ts", [*map(resized(*size), at(times))], times + 1).read_bytes()
                )
        return folder / "a.ts"

    return Variant(write)


def restarted(folder):
    parts = [save(folder / "part.ts", at(times)).read_bytes() for times in np.array_split(steady(), 2)]
    (folder / "a.ts").write_bytes(b"".join(parts))
    return folder / "a.ts"


def dav(folder):
    """Dahua's container, which FFmpeg reads but can't write: each packet between a header and a footer."""
    start, parts = datetime(2027, 1, 2, 3, 4, 5), []
    for number, packet in enumerate(packets(at(steady()), options={"bf": "0"})[1]):
        t = start + timedelta(seconds=number / FPS)
        date = (t.year - 2000) << 26 | t.month << 22 | t.day << 17 | t.hour << 12 | t.minute << 6 | t.second
        extra = struct.pack("<4BI2H", 0x81, 0, 8, FPS, 0x82, *Street.size)
        length, kind = 24 + len(extra) + packet.size + 8, 0xFD if packet.is_keyframe else 0xFC
        header = struct.pack(
            "<4sI3IH2B", b"DHAV", kind, number, length, date, number * 1000 // FPS, len(extra), 0
        )
        parts += [header, extra, bytes(packet), struct.pack("<4sI", b"dhav", length)]
    (folder / "a.dav").write_bytes(b"".join(parts))
    return folder / "a.dav"


def repeating(stamps):
    """Every seventh packet has the stamp of the one before."""
    for number, packet in enumerate(stamps):
        packet.pts = packet.dts = stamps[number - 1].pts if number % 7 == 6 else packet.pts
    return stamps


def cut(name, **how):
    """It starts with the last 0.4 s of a group of pictures, whose keyframe is gone."""
    options = {
        "g": "10",
        "keyint_min": "10",
        "sc_threshold": "1000000000" * (how.get("codec") == "mpeg4") or "0",
    }
    options |= {"bf": "0", "x265-params": "log-level=none:keyint=10:bframes=0:scenecut=0:repeat-headers=1"}
    return Variant(
        lambda folder: save(
            folder / name, at(steady(start=-1)), options=options, edit=lambda p: p[6:], **how
        ),
        note="cut between keyframes",
    )


def truncated(name, **how):
    def write(folder):
        path = save(folder / name, at(np.arange(90) / FPS), **how)
        with av.open(str(path)) as container:
            last = [packet for packet in container.demux(video=0) if packet.size][66]
        path.write_bytes(path.read_bytes()[: last.pos + last.size // 2])
        return path

    return Variant(write, note="could be read")


def pictures(folder, suffixes=(".png",), spoil=None):
    (folder := folder / "Café 1").mkdir()
    for number, image in enumerate(at(steady()), 1):
        suffix = suffixes[number % len(suffixes)]
        data = cv2.imencode(suffix.lower(), image[..., ::-1])[1].tobytes()
        name = f"{'frame' if number % 3 else 'Frame'}{number}{suffix}"
        (folder / name).write_bytes(data[: len(data) // 2] if number == spoil else data)
    for stray in (".DS_Store", "Thumbs.db", "._frame1.png", "notes.txt"):
        (folder / stray).write_bytes(b"\0" * 99)
    cv2.imwrite(str(folder / "cover.jpg"), np.zeros((64, 64), np.uint8))
    return folder


def zipped(path):
    with zipfile.ZipFile(
        packed := path.parent / "set.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for file in sorted(path.iterdir(), reverse=True) if path.is_dir() else [path]:
            name = file.relative_to(path.parent)
            archive.write(file, f"set/{name}")
            archive.writestr(f"__MACOSX/set/{name.parent}/._{name.name}", "\0")
    return packed


def _uneven():
    steps = np.random.default_rng(1).choice([1, 2, 3, 4], 200) / 30
    return [time for time in np.cumsum([0, *steps]) if time < SECONDS]


def _frozen(start, end):
    return np.where((steady() > start) & (steady() < end), start, steady())


BLACK = np.zeros((*Street.size[::-1], 3), np.uint8)
STEADY, NO_B = steady(), {"bf": "0"}
VARIANTS = {
    # Containers and codecs
    "H.264 in MOV, after sound": plain("a.mov", before=sound("pcm_alaw")),
    "H.264 in AVI": plain("a.avi"),
    "H.265 in MP4": plain("a.mp4", codec="libx265"),
    "10-bit H.265 in MKV": plain("a.mkv", codec="libx265", pix_fmt="yuv420p10le"),
    "VP9 in WebM": plain("a.webm", codec="libvpx-vp9"),
    "AV1 in MP4": plain("a.mp4", codec="libsvtav1"),
    "MJPEG in AVI": plain("a.AVI", codec="mjpeg", pix_fmt="yuvj422p"),
    "MPEG-4 in ASF": plain("a.asf", codec="mpeg4"),
    "MTS, after sound": plain("a.MTS", before=sound("aac"), form="mpegts", muxer={"mpegts_m2ts_mode": "1"}),
    "Dahua": Variant(dav),
    "raw H.264": plain("a.h264"),
    "raw H.265": plain("a.h265", codec="libx265", form="hevc"),
    "grey": plain("a.mkv", codec="libx265", pix_fmt="gray"),
    "full range": coloured("a.mp4", Colorspace.ITU709, ColorRange.JPEG),
    "cover art": plain("a.mp4", before=cover(marked=True)),
    "unmarked cover art": plain("a.mkv", before=cover(marked=False)),
    # The picture
    "turned left": turned("a.mp4", 90),
    "upside down": turned("a.mov", 180),
    "mirrored": plain(
        "a.mp4", lambda image: image[:, ::-1], after=lambda s: s.set_display_rotation(0, hflip=True)
    ),
    "wide pixels": plain(
        "a.mp4", resized(312, 234), setup=lambda e: setattr(e, "sample_aspect_ratio", Fraction(4, 3))
    ),
    "odd size": plain("a.mkv", resized(533, 299), pix_fmt="yuv444p"),
    "interlaced": Variant(interlaced),
    "4K": plain("a.mp4", resized(3840, 2160), options={"preset": "ultrafast"}),
    "smaller": plain("a.mp4", resized(320, 180)),
    "changing resolution": joined((640, 360), (352, 288), (416, 234)),
    # Time
    "25 fps": Variant(lambda folder: save(folder / "a.mp4", at(steady(25)), rate=25)),
    "variable rate": timed("a.mp4", _uneven()),
    "dropped frames": timed("a.mp4", np.delete(STEADY, [4, 8, 9, 24, 31, 32, 58, 59, 60])),
    "a gap before it": timed(
        "a.mkv", [*STEADY[:8] - 2, *STEADY], [*STEADY[:8], *STEADY + 300], moved=lambda time: time + 300
    ),
    "each frame thrice": timed("a.mp4", np.repeat(STEADY, 3), steady(30)),
    "some frames twice": timed("a.mp4", np.floor(steady(25) * FPS + 1e-6) / FPS, steady(25)),
    "frames held": timed(
        "a.mp4", np.where((STEADY > 0.45) & (STEADY < 1.25), 0.4, _frozen(2.9, 3.25)), STEADY
    ),
    "repeated timestamps": plain("a.mkv", options=NO_B, edit=repeating),
    "a late start": timed("a.mp4", STEADY, STEADY + 3600),
    "timestamps that wrap": timed("a.ts", STEADY, STEADY + 2**33 / 90_000 - 4),
    "timestamps that restart": Variant(restarted),
    "an edit list": timed("a.mp4", steady(start=-0.7)),
    "a wrong rate beside timestamps": timed("a.mkv", STEADY, rate=60),
    "a wrong rate, restated": Variant(lambda folder: save(folder / "a.avi", rate=25), fps=FPS),
    "no rate, stated": Variant(
        lambda folder: save(folder / "a.mjpeg", codec="mjpeg", pix_fmt="yuvj420p"), fps=FPS
    ),
    # Damage
    "H.264 cut between keyframes": cut("a.ts"),
    "H.265 cut between keyframes": cut("a.ts", codec="libx265"),
    "MPEG-4 cut between keyframes": cut("a.avi", codec="mpeg4"),
    "truncated MP4": truncated("a.mp4", muxer={"movflags": "+faststart"}),
    "truncated MKV": truncated("a.mkv"),
    "truncated AVI": truncated("a.avi", codec="mjpeg", pix_fmt="yuvj420p"),
    "black lead": Variant(
        lambda folder: save(folder / "a.mp4", [BLACK] * 12 + at(STEADY)), lambda time: time + 1.2
    ),
    # Folders and zips
    "a bad picture": Variant(
        lambda folder: pictures(folder, (".jpg", ".JPG"), 26), fps=FPS, note="frame26.jpg of its 65"
    ),
    "pictures in a zip": Variant(lambda folder: zipped(pictures(folder, (".png", ".TIF", ".bmp"))), fps=FPS),
    "a video in a zip": Variant(lambda folder: zipped(save(folder / "門 1 é.mp4"))),
}
