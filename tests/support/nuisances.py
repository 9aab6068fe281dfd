"""What happens to real footage. Each takes a list of RGB frames, at ten a second, and gives another."""

import cv2
import numpy as np


def _bytes(image):
    return np.clip(image, 0, 255).astype(np.uint8)


def _shifted(image, x, y, degrees=0.0):
    matrix = cv2.getRotationMatrix2D((image.shape[1] / 2, image.shape[0] / 2), degrees, 1) + np.array(
        [[0, 0, x], [0, 0, y]]
    )
    return cv2.warpAffine(image, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def _during(frames, change, start, end):
    return [change(image) if start <= n < end else image for n, image in enumerate(frames)]


def dusk(frames):
    """Down to half, and further on one side and in red."""
    fade = np.linspace(0.3, 0.55, frames[0].shape[1])[:, None] * (1.1, 1, 0.9)
    return [_bytes(image * (1 - fade * n / len(frames))) for n, image in enumerate(frames)]


def noise(frames):
    rng = np.random.default_rng(0)
    return [_bytes(image + 10 * rng.standard_normal((*image.shape[:2], 1), np.float32)) for image in frames]


def keyframes(frames):
    """Every second the picture is blockier and a little brighter."""

    def pulse(image):
        return cv2.imdecode(cv2.imencode(".jpg", _bytes(image + 5.0), [cv2.IMWRITE_JPEG_QUALITY, 12])[1], 1)

    return [image if n % 10 else pulse(image) for n, image in enumerate(frames)]


def clock(frames, start=86_395):
    """It passes midnight, so every digit changes."""
    stamped = [image.copy() for image in frames]
    for n, image in enumerate(stamped):
        day, second = divmod(start + n // 10, 86_400)
        text = f"2026-03-{9 + day:02} {second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"
        image[:20, :190] = 0
        cv2.putText(image, text, (4, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return stamped


def shake(frames):
    rng = np.random.default_rng(0)
    return [_shifted(image, *rng.uniform(-2, 2, 2), rng.uniform(-0.2, 0.2)) for image in frames]


def rain(frames):
    """Drops that fall from frame to frame, and a veil."""
    rng, (height, width) = np.random.default_rng(0), frames[0].shape[:2]
    drops, speeds, wet = rng.uniform(0, (width, height), (250, 2)), rng.uniform(14, 30, (250, 1)), []
    for n, image in enumerate(frames):
        streaks = np.zeros_like(image)
        for x, y in ((drops + n * speeds * (0.2, 1)) % (width, height)).astype(int).tolist():
            cv2.line(streaks, (x, y), (x + 2, y + 11), (90, 90, 90), 1, cv2.LINE_AA)
        wet.append(cv2.add(_bytes(0.9 * image + 10), streaks))
    return wet


def insect(frames, radius=14, blur=5, steps=6, shade=15):
    """Out of focus, darting across three times."""
    rng, (height, width), visited = np.random.default_rng(0), frames[0].shape[:2], list(frames)
    for start in np.linspace(15, len(frames) - steps - 5, 3).astype(int):
        heights = np.linspace(*rng.uniform(0.1, 0.9, 2) * height, steps) + rng.normal(0, 8, steps)
        for n, (x, y) in enumerate(zip(np.linspace(0, width, steps), heights, strict=True), start):
            body = cv2.circle(np.zeros((height, width), np.float32), (int(x), int(y)), radius, 0.9, -1)
            body = cv2.GaussianBlur(body, (0, 0), blur)[..., None]
            visited[n] = _bytes(frames[n] * (1 - body) + shade * body)
    return visited


def gnat(frames):
    """Smaller, sharper and slower."""
    return insect(frames, radius=3, blur=0.7, steps=20)


def moth(frames):
    """Lit by the camera's lamp, and taking more than a second."""
    return insect(frames, radius=12, blur=4, steps=14, shade=250)


QUIET = (dusk, noise, keyframes, clock, shake, rain, insect, gnat, moth)


def elsewhere(image):
    """Another camera's view."""
    other = cv2.resize(np.ascontiguousarray(np.rot90(image)), image.shape[1::-1])
    return np.ascontiguousarray(other[::-1, :, ::-1])


def cut(frames):
    return _during(frames, elsewhere, 30, 50)


def flash(frames):
    return _during(frames, lambda image: _bytes(1.6 * image + 70), 30, 31)


def infrared(frames):
    """Grey, with red things pale and the corners dim."""
    height, width = frames[0].shape[:2]
    lamp = 1.1 - 0.5 * np.hypot(*np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))) ** 2 / 2
    return _during(
        frames, lambda image: np.dstack([_bytes(image @ (0.8, 0.3, -0.1) * lamp)] * 3), 30, len(frames)
    )


def covered(frames):
    """A hand slides over the lens, and later goes."""
    rng, hidden = np.random.default_rng(0), [image.copy() for image in frames]
    for n in range(30, len(frames) - 20):
        part = hidden[n][:, : round(frames[n].shape[1] * (n - 29) / 6)]
        part[:] = _bytes(rng.normal(22, 2, (*part.shape[:2], 1)))
    return hidden


def moved(frames):
    return [
        _shifted(image, *np.clip((n - 29) / 3, 0, 1) * np.array([38, -14])) for n, image in enumerate(frames)
    ]


TROUBLES = (cut, flash, infrared, covered, moved)


def handheld(frames):
    path = np.cumsum(np.random.default_rng(0).normal(0, (2.5, 2, 0.2), (len(frames), 3)), 0)
    return [_shifted(image, *step) for image, step in zip(frames, path, strict=True)]


def dashcam(frames):
    """Driving into the picture, over a bonnet that stays put."""
    (height, width), driven = frames[0].shape[:2], []
    for n, image in enumerate(frames):
        matrix = cv2.getRotationMatrix2D((width / 2, height / 3), 0, 1.012**n)
        driven.append(cv2.warpAffine(image, matrix, (width, height)))
        driven[-1][-height // 7 :] = frames[0][-height // 7 :]
    return driven
