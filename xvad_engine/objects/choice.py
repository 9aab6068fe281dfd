"""Which labeller to use. Imports no model."""

from importlib.util import find_spec

from xvad_engine.options import LABELLERS, choose
from xvad_engine.weights import CLIP, YOLO_WORLD

TITLES = {"detr": "DETR (detr-resnet-50)", "yolo-world": "YOLO-World (yolov8m-worldv2)"}


def has_ultralytics() -> bool:
    return find_spec("ultralytics") is not None


def yolo_world_at_hand() -> bool:
    return has_ultralytics() and bool(YOLO_WORLD.find() and CLIP.find())


def settle_labeller(name: str) -> str:
    """`auto` is the paper's YOLO-World where it has been installed and fetched, and otherwise DETR."""
    if choose("labeller", name, LABELLERS) != "auto":
        return name
    return "yolo-world" if yolo_world_at_hand() else "detr"
