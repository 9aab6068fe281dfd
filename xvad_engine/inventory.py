"""Which models this machine can run, by the names that jobs ask for them."""

from xvad_engine.objects.choice import yolo_world_at_hand
from xvad_engine.options import Flow
from xvad_engine.weights import DETR, DINO, SEA_RAFT, digest


def models_at_hand() -> list[str]:
    """SEA-RAFT comes with its checkpoint's hash, as `sea-raft:SHA256`, since a reference needs that one."""
    checkpoint = SEA_RAFT.find()
    return [
        *(weights.model for weights in (DINO, DETR) if weights.find()),
        *([Flow("sea-raft", digest(checkpoint)).model] if checkpoint else []),
        *(["yolo-world"] if yolo_world_at_hand() else []),
    ]
