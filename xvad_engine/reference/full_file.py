"""The full method's part of a `.xvad` file."""

import math
from dataclasses import dataclass, fields
from typing import Any

import msgspec
import numpy as np

from xvad_engine.channels import FOLDS
from xvad_engine.channels.appearance import LOOK, TAUGHT_LOOK, Looks
from xvad_engine.channels.blocks import Blocks
from xvad_engine.channels.fusion import Units
from xvad_engine.channels.learning import EXAMPLE
from xvad_engine.channels.motion import HEADINGS, Traffic
from xvad_engine.channels.stillness import Stays
from xvad_engine.channels.views import Views
from xvad_engine.channels.watch import CAUSES, Normal
from xvad_engine.reference.model import FullModel, Model
from xvad_engine.reference.sensitivity import Tail


@dataclass(frozen=True)
class _Header:
    tail: Tail
    blocks: tuple[Blocks, ...]
    recognisable: bool
    usual_distance: float


def pack(model: FullModel) -> tuple[dict[str, np.ndarray], object]:
    normal, views = model.normal, model.normal.views
    arrays = {
        "views": views.images,
        "view_origins": views.origins,
        "looks": normal.looks.rows,
        "taught_looks": normal.looks.taught,
        "examples": model.examples,
    }
    for name, record in {"traffic": normal.traffic, "stays": normal.stays, "units": model.units}.items():
        arrays |= {f"{name}_{field}": array for field, array in vars(record).items()}
    return arrays, _Header(model.tail, model.blocks, views.recognisable, normal.looks.usual)


def unpack(base: Model, arrays: dict[str, np.ndarray], meta: Any) -> FullModel:
    def record(kind: Any) -> Any:
        return kind(*(arrays[f"{kind.__name__.lower()}_{field.name}"] for field in fields(kind)))

    header = msgspec.convert(meta, _Header)
    arrays.setdefault("taught_looks", np.empty(0, TAUGHT_LOOK))
    if not _consistent(base, header, arrays):
        raise ValueError("its arrays disagree")
    views = Views(arrays["views"], arrays["view_origins"], header.recognisable)
    looks = Looks(arrays["looks"], header.usual_distance).with_taught(arrays["taught_looks"])
    normal = Normal(views, record(Traffic), looks, record(Stays))
    return FullModel(
        **vars(base),
        normal=normal,
        examples=arrays["examples"],
        units=record(Units),
        tail=header.tail,
        blocks=header.blocks,
    )


def _consistent(base: Model, header: _Header, arrays: dict[str, np.ndarray]) -> bool:
    cells = (FOLDS + 1 if header.blocks else 1), math.prod(base.settings.cells)
    glance = base.settings.glance_shape[:2]
    shapes = {
        **dict.fromkeys(("traffic_brisk", "traffic_usual", "traffic_seconds"), (*cells, HEADINGS)),
        **dict.fromkeys(("traffic_seen", "traffic_strange", "traffic_trodden"), cells),
        **dict.fromkeys(("units_level", "units_gain"), (len(CAUSES),)),
        "stays_longest": (2, *glance),
        "stays_origins": glance,
        "views": (len(arrays["view_origins"]) or -1, *glance, 3),
    }
    origins = (
        arrays["view_origins"],
        arrays["stays_origins"],
        arrays["looks"]["origin"],
        arrays["taught_looks"]["origin"],
        arrays["examples"]["origin"],
    )
    return (
        all(arrays[name].shape == shape and np.isfinite(arrays[name]).all() for name, shape in shapes.items())
        and [arrays[name].dtype for name in ("views", "looks", "taught_looks", "examples")]
        == [np.dtype("u1"), LOOK, TAUGHT_LOOK, EXAMPLE]
        and all(each.max(initial=0) < len(base.moments) for each in origins)
        and len(header.blocks) in (0, sum(not segment.is_lesson for segment in base.segments))
        and min(header.tail.hours, header.usual_distance, arrays["units_gain"].min()) > 0
    )
