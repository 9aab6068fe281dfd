"""DETR (Carion and others, ECCV 2020), which knows COCO's 80 kinds of object."""

import numpy as np
import torch
from transformers import DetrForObjectDetection, DetrImageProcessor

from xvad_engine.devices import Device
from xvad_engine.objects.pretrained import load_pretrained
from xvad_engine.objects.records import Detection
from xvad_engine.tensors import half_precision
from xvad_engine.weights import DETR

# DETR is sure of itself: well above YOLO-World's 0.25, it still takes shadows for skateboards.
CONFIDENCE = 0.9


class Detr:
    def __init__(self, device: Device) -> None:
        folder = DETR.require(download=True)
        self._device, self._half = torch.device(device.name), half_precision(device)
        self._model = load_pretrained(DetrForObjectDetection, DETR, folder)
        self._model.to(self._device, memory_format=torch.channels_last)
        self._processor = DetrImageProcessor.from_pretrained(folder, local_files_only=True)

    @torch.inference_mode()
    def detect(self, image: np.ndarray) -> list[Detection]:
        inputs = self._processor(images=image, input_data_format="channels_last", return_tensors="pt")
        with torch.autocast(self._device.type, self._half, enabled=self._half is not None):
            outputs = self._model(**inputs.to(self._device))
        outputs.logits, outputs.pred_boxes = outputs.logits.float(), outputs.pred_boxes.float()
        (found,) = self._processor.post_process_object_detection(outputs, threshold=CONFIDENCE)
        rows = zip(*(found[key].tolist() for key in ("labels", "scores", "boxes")), strict=True)
        return [Detection.tidy(self._model.config.id2label[label], score, box) for label, score, box in rows]
