"""The two largest departures, in a reviewer's words."""

from collections.abc import Sequence

from xvad_engine.explain.records import Deviation
from xvad_engine.features.settings import GRID

NO_MOTION = "Nothing moves here in any place where normal motion is known."

PLACES = (
    ("top left", "top", "top right"),
    ("left", "centre", "right"),
    ("bottom left", "bottom", "bottom right"),
)
SPEEDS = {"h1": "", "h2": " in its quicker parts", "h3": " at its quickest"}
HEADINGS = {"h5": ("left", "right"), "h6": ("up", "down")}
# Below and above the normal median. With y pointing down, positive curl is clockwise on screen.
TENDENCIES = {
    "h4": ("covering less of the spot than usual", "covering more of the spot than usual"),
    "h7": ("more mixed in direction than usual", "more uniform in direction than usual"),
    "h8": ("converging more than usual", "converging less than usual"),
    "h9": ("spreading out less than usual", "spreading out more than usual"),
    "h10": ("turning anticlockwise more than usual", "turning anticlockwise less than usual"),
    "h11": ("turning clockwise less than usual", "turning clockwise more than usual"),
    "h12": ("shearing less than usual", "shearing more than usual"),
    "h13": ("steadier than usual", "changing more abruptly than usual"),
}


def sentence(cell: int, departures: Sequence[Deviation]) -> str:
    row, column = (int((index + 0.5) * 3 / GRID) for index in divmod(cell, GRID))
    if all(d.name in SPEEDS for d in departures) and len({d.z > 0 for d in departures}) == 1:
        departures = [min(departures, key=lambda d: d.name)]  # two speeds that agree say one thing
    clauses = " and ".join(_clause(d) for d in departures) or "just as usual"
    return f"Movement at the {PLACES[row][column]} is {clauses}."


def _clause(deviation: Deviation) -> str:
    name, value, usual, above = deviation.name, deviation.value or 0.0, deviation.usual, deviation.z > 0
    if name in TENDENCIES:
        return TENDENCIES[name][above]
    if name in SPEEDS:
        ratio = value / usual if usual else 1
        if ratio >= 1.15:
            return f"{ratio:.1f}× as fast as usual{SPEEDS[name]}"
        return f"{'faster' if above else 'slower'} than usual{SPEEDS[name]}"

    heading, opposite = HEADINGS[name][value > 0], HEADINGS[name][value <= 0]
    scale = (value - usual) / deviation.z
    if abs(value) < scale and abs(usual) > abs(value):
        return f"heading {HEADINGS[name][usual > 0]} less than usual"
    # A median within one spread of zero is two-way traffic, which has no usual direction.
    if value * usual < 0 and abs(usual) > scale:
        return f"heading {heading} where it usually heads {opposite}"
    return f"heading {heading} {'more' if above == (value > 0) else 'less'} than usual"
