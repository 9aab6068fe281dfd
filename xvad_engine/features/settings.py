"""Everything that shapes features. Equal settings and equal footage give equal features."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from xvad_engine.errors import InputError
from xvad_engine.limits import MIN_SIDE
from xvad_engine.options import DIS, FLOW_REVISIONS, MAX_WIDTH, Flow
from xvad_engine.weights import DINO_SHA256

GRID = 8  # §3
CELLS = GRID * GRID
DESCRIPTORS = 13
ACTIVITY_FLOOR = 0.3  # Equation 5, in pixels per pair
ASPECT_TOLERANCE = 0.02  # admits 1920×1088 for 1920×1080, and sizes rounded to even numbers

# The full method works at one size whatever the footage's, so that its constants mean the same everywhere.
FULL_PIXELS = 384 * 256
PATCH_SIDE, CELL_SIDE, GLANCE_SCALE = 16, 8, 4  # pixels to a patch, to a cell, and to a glance's pixel
FULL_REVISION = 1  # raise it when the features change
PRECISIONS = "float32", "bfloat16", "float16", "int8"  # of its appearance model, as PyTorch spells them
GPU_PRECISION = "float16"

Size = tuple[int, int]
Box = tuple[float, float, float, float]  # left, top, right, bottom, in fractions of the picture


def cell_box(grid: Box, cell: int, shape: Size = (GRID, GRID)) -> Box:
    row, column = divmod(cell, shape[0])
    across, down = grid[2] / shape[0], grid[3] / shape[1]
    return column * across, row * down, (column + 1) * across, (row + 1) * down


def same_shape(a: Size, b: Size) -> bool:
    return math.isclose(a[0] / a[1], b[0] / b[1], rel_tol=ASPECT_TOLERANCE)


@dataclass(frozen=True)
class Settings:
    width: int  # of the whole picture, once scaled
    height: int
    flow: str
    flow_revision: int
    flow_weights: str = ""  # the checkpoint's SHA-256, where the flow has one
    # Equation 5 for each cell, in diagonals a second, with 0 where the floor decides. Empty: 0 throughout.
    activity: tuple[float, ...] = ()
    method: str = field(default="paper", repr=False)
    revision: int = field(default=0, repr=False)  # of the full method's features
    appearance: str = field(default="", repr=False)  # the SHA-256 of its appearance model
    # What that model computes in. The first release left it empty, which means each device's quickest.
    precision: str = field(default="", repr=False)

    @property
    def is_full(self) -> bool:
        return self.method == "full"

    @property
    def patches(self) -> Size:
        return round(self.width / PATCH_SIDE), round(self.height / PATCH_SIDE)

    @property
    def shape(self) -> Size:
        """The columns and rows of the cells that explanations name."""
        return self.patches if self.is_full else (GRID, GRID)

    @property
    def cells(self) -> Size:
        """Of the full method."""
        return self.analysed[0] // CELL_SIDE, self.analysed[1] // CELL_SIDE

    @property
    def glance_shape(self) -> tuple[int, int, int]:
        """Rows, columns and colours."""
        return self.analysed[1] // GLANCE_SCALE, self.analysed[0] // GLANCE_SCALE, 3

    @property
    def analysed(self) -> Size:
        """Algorithm A1 crops the right and bottom edges to fit its grid. The full method stretches."""
        if self.is_full:
            return self.patches[0] * PATCH_SIDE, self.patches[1] * PATCH_SIDE
        return self.width // GRID * GRID, self.height // GRID * GRID

    @property
    def diagonal(self) -> float:
        return math.hypot(*self.analysed)

    @property
    def chosen_flow(self) -> Flow:
        return Flow(self.flow, self.flow_weights)

    @property
    def key(self) -> str:
        own = (self.method, self.revision, self.appearance) if self.is_full else ""
        return hashlib.sha256(f"{self!r}{own}{self.precision}".encode()).hexdigest()[:16]

    @property
    def grid(self) -> Box:
        """The part of the picture that the cells cover."""
        if self.is_full:
            return 0.0, 0.0, 1.0, 1.0
        return 0.0, 0.0, self.analysed[0] / self.width, self.analysed[1] / self.height

    def check_shape(self, name: str, size: Size) -> None:
        if not same_shape(size, (self.width, self.height)):
            raise InputError(
                name,
                f"its aspect ratio ({size[0]}×{size[1]}) is not the scene's ({self.width}×{self.height})",
                "Use uncropped footage from the same camera, or give it a scene of its own",
            )


def choose_settings(
    sizes: Sequence[Size], flow: Flow = DIS, max_width: int = MAX_WIDTH, method: str = "paper"
) -> Settings:
    """The commonest shape. The paper's method takes its smallest size, so that no video is enlarged."""
    commonest = max(sorted(sizes, reverse=True), key=lambda a: sum(same_shape(a, b) for b in sizes))
    width, height = min(size for size in sizes if same_shape(size, commonest))
    if method == "full":
        scale = math.sqrt(FULL_PIXELS / (width * height))
        width, height = round(width * scale), round(height * scale)
    if width > max_width:
        width, height = max_width, round(height * max_width / width)
    if min(width, height) < MIN_SIDE:
        raise InputError(
            f"Width {max_width}",
            f"the picture would be only {width}×{height} pixels",
            f"Allow a width that leaves at least {MIN_SIDE} each way",
        )
    settings = Settings(width, height, flow.name, FLOW_REVISIONS[flow.name], flow.weights)
    if method == "full":
        return replace(settings, method=method, revision=FULL_REVISION, appearance=DINO_SHA256)
    return settings
