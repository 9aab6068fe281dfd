"""Pretrained weights: where each set comes from, and whether it is at hand.

All of them are kept under Hugging Face's folder (HF_HOME), so one copy serves a site with no internet.
"""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from xvad_engine.errors import InputError
from xvad_engine.files import replacing


@dataclass(frozen=True)
class Weights:
    model: str  # what `xvad models fetch` calls it
    title: str
    variable: str  # names a local copy: the file, or the folder if there are several
    source: str  # a Hugging Face repository, or the URL of a folder
    files: tuple[str, ...]
    pin: str  # the repository's commit, or the SHA-256 of the one file at the URL

    def find(self) -> Path | None:
        """Never touches the network."""
        if local := os.environ.get(self.variable):
            path = Path(local).expanduser()
            if path.is_dir() and len(self.files) == 1:
                path /= self.files[0]
            return path if path.exists() else None
        paths = [found for name in self.files if (found := self._cached(name))]
        if len(paths) < len(self.files):
            return None
        return paths[0] if len(paths) == 1 else paths[0].parent

    def require(self, *, download: bool) -> Path:
        if found := self.find():
            return found
        if local := os.environ.get(self.variable):
            remedy = f"Correct it, or unset it and run `xvad models fetch {self.model}`"
            raise InputError(local, f"{self.variable} names this, but it isn't there", remedy)
        cause = "its weights are not on this machine"
        if download and _is_offline():
            cause += ", and HF_HUB_OFFLINE forbids a download"
        elif download:
            try:
                for name in self.files:
                    self._download(name)
            except InputError:
                raise
            except Exception as error:  # the hub's client raises its transport's errors as well as its own
                cause += f", and could not be downloaded from {self.source} ({type(error).__name__})"
            if found := self.find():
                return found
        remedy = f"Run `xvad models fetch {self.model}` with an internet connection, or set {self.variable}"
        raise InputError(self.title, cause, remedy)

    def _cached(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if "://" in self.source:
            return _asset(name) if _asset(name).exists() else None
        found = try_to_load_from_cache(self.source, name, revision=self.pin)
        return Path(found) if isinstance(found, str) else None

    def _download(self, name: str) -> None:
        from shutil import copyfileobj
        from urllib.request import urlopen

        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        if "://" not in self.source:
            # Fails at once with no internet, where the download would retry for half a minute.
            get_hf_file_metadata(hf_hub_url(self.source, name, revision=self.pin))
            hf_hub_download(self.source, name, revision=self.pin)
            return
        with urlopen(f"{self.source}/{name}", timeout=60) as response, replacing(_asset(name)) as scratch:
            with scratch.open("wb") as file:
                copyfileobj(response, file)
            if response.length:
                raise ConnectionError("the download stopped early")
            if digest(scratch) != self.pin:
                cause = f"the file at {self.source} is not the one expected (SHA-256 {self.pin[:12]}…)"
                raise InputError(self.title, cause, f"Try again, or name a copy with {self.variable}")


def _is_offline() -> bool:
    from huggingface_hub import constants

    return constants.HF_HUB_OFFLINE


def _asset(name: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "xvad", name)


def digest(path: Path) -> str:
    status = path.stat()
    return _digest(path, status.st_mtime_ns, status.st_size)


@cache
def _digest(path: Path, modified: int, size: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


SEA_RAFT = Weights(
    "sea-raft",
    "SEA-RAFT",
    "XVAD_SEA_RAFT_WEIGHTS",
    "MemorySlices/Tartan-C-T-TSKH-spring540x960-M",
    ("model.safetensors",),
    pin="eb97ef34ba5d856c3fa2cdcd073150c057ac8b69",
)
DETR = Weights(
    "detr",
    "DETR",
    "XVAD_DETR_WEIGHTS",
    "facebook/detr-resnet-50",
    ("config.json", "preprocessor_config.json", "model.safetensors"),
    pin="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
)
YOLO_WORLD = Weights(
    "yolo-world",
    "YOLO-World",
    "XVAD_YOLO_WORLD_WEIGHTS",
    "https://github.com/ultralytics/assets/releases/download/v8.4.0",
    ("yolov8m-worldv2.pt",),
    pin="b614d33aa35b8e61d988041ff6939dfb3ed627af88ccaf643e4cdb822eb41d71",
)
CLIP = Weights(
    "yolo-world",
    "YOLO-World's text encoder, CLIP",
    "XVAD_CLIP_WEIGHTS",
    "openai/clip-vit-base-patch32",
    ("config.json", "vocab.json", "merges.txt", "tokenizer_config.json", "pytorch_model.bin"),
    pin="3d74acf9a28c67741b2f4f2ea7635f0aaf6f0268",
)
DINO = Weights(
    "dinov2",
    "DINOv2",
    "XVAD_DINOV2_WEIGHTS",
    "facebook/dinov2-small",
    ("model.safetensors",),
    pin="ed25f3a31f01632728cabb09d1542f84ab7b0056",
)
DINO_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
ALL = (DINO, DETR, SEA_RAFT, YOLO_WORLD, CLIP)
