"""YOLO-World (Cheng and others, CVPR 2024) through Ultralytics, which is AGPL and so an extra."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from transformers import CLIPTextModelWithProjection, CLIPTokenizer

from xvad_engine.devices import Device
from xvad_engine.errors import InputError
from xvad_engine.objects.choice import has_ultralytics
from xvad_engine.objects.pretrained import load_pretrained
from xvad_engine.objects.records import Detection
from xvad_engine.weights import CLIP, YOLO_WORLD

CONFIDENCE, INPUT_SIZE = 0.25, 640  # §4.4


@cache
def import_ultralytics() -> Any:
    """Left to itself it sends telemetry, runs pip, unpickles anything and changes thread counts."""
    if not has_ultralytics():
        remedy = 'Install the extra, with `pip install ".[yolo-world]"` in X-VAD\'s folder'
        raise InputError("YOLO-World", "it needs Ultralytics, which is not installed", remedy)
    settings = tempfile.mkdtemp(prefix="xvad-")
    atexit.register(shutil.rmtree, settings, ignore_errors=True)
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", ULTRALYTICS_SAFE_LOAD="true")
    os.environ.update(YOLO_CONFIG_DIR=settings, YOLO_VERBOSE="false")
    os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))
    threads = cv2.getNumThreads()
    import ultralytics

    cv2.setNumThreads(threads)
    ultralytics.settings.update(sync=False)
    return ultralytics


class YoloWorld:
    def __init__(self, device: Device, prompts: tuple[str, ...]) -> None:
        ultralytics = import_ultralytics()
        checkpoint, clip = YOLO_WORLD.require(download=False), CLIP.require(download=False)
        self._device, self._prompts = torch.device(device.name), prompts
        self._yolo = ultralytics.YOLOWorld(checkpoint.absolute())
        # What `set_classes` does, without the CLIP package that it would install from git.
        self._yolo.model.txt_feats = embed(clip, prompts)[None]
        self._yolo.model.model[-1].nc = len(prompts)
        self._yolo.model.names = dict(enumerate(prompts))

    def detect(self, image: np.ndarray) -> list[Detection]:
        bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
        options = {"conf": CONFIDENCE, "imgsz": INPUT_SIZE, "save": False, "verbose": False}
        threads = torch.get_num_threads()
        boxes = self._yolo.predict(bgr, device=self._device, **options)[0].boxes
        torch.set_num_threads(threads)  # its first call leaves a core idle
        rows = zip(boxes.cls.tolist(), boxes.conf.tolist(), boxes.xyxyn.tolist(), strict=True)
        return [Detection.tidy(self._prompts[int(kind)], confidence, box) for kind, confidence, box in rows]


@torch.no_grad()
def embed(folder: Path, prompts: tuple[str, ...]) -> torch.Tensor:
    """Each prompt as a unit vector of CLIP ViT-B/32."""
    model = load_pretrained(CLIPTextModelWithProjection, CLIP, folder)
    tokenizer = CLIPTokenizer.from_pretrained(folder, local_files_only=True)
    length = model.config.max_position_embeddings
    tokens = tokenizer(list(prompts), padding=True, truncation=True, max_length=length, return_tensors="pt")
    return torch.nn.functional.normalize(model(**tokens).text_embeds.float())
