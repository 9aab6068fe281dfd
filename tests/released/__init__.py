"""What each release stored: a data folder and a `.xvad` file, made from the demo. Never change those here.

`python -m tests.released` adds the present version's.
"""

import hashlib
from pathlib import Path

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/contents.json"))
# What a release said beyond its evidence, and what is said in its place.
REWORDED = {
    "Expect about 4.9 false alarms an hour. That is a guess: 20 seconds of footage is too short to support a "
    "figure under 450.": (
        "The rate of false alarms is not known: 20 seconds of normal footage is too short to measure one "
        "under 450 an hour."
    ),
    **{
        f"about once in {span} of normal footage, estimated from only 20 seconds": (
            "too rare to measure in 20 seconds of normal footage"
        )
        for span in ("12 days", "4 hours", "16 minutes")
    },
}


def contents(api):
    """Everything that users would miss, as the API gives it."""

    def items(path):
        return [{k: v for k, v in item.items() if k != "url"} for item in api.get(path)["items"]]

    def digest(path):
        return hashlib.sha256(api.send("GET", path).raise_for_status().content).hexdigest()

    found = {
        path: items(path) for path in ("/teams", "/teams/1/members", "/teams/1/bin", "/scenes", "/alarms")
    }
    found |= {
        path: items(path) for path in (f"/scenes/1/{what}" for what in ("videos", "references", "activity"))
    }
    for alarm in found["/alarms"]:
        found |= {
            path: items(path)
            for path in (f"/alarms/{alarm['id']}/{what}" for what in ("comments", "history"))
        }
    for video in found["/scenes/1/videos"]:
        found[path] = items(path := f"/videos/{video['id']}/annotations")
        for name in ("original", "scores.csv")[: 1 + (video["purpose"] == "test")]:
            found[path] = digest(path := f"/videos/{video['id']}/{name}")
    return found


def cut_to(found, expected):
    """A later release may say more, and must reword what is in `REWORDED`."""
    if isinstance(expected, str) and expected in REWORDED:
        return expected if found == REWORDED[expected] else f"not reworded: {found}"
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: cut_to(found.get(key), value) for key, value in expected.items()}
    if isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        return [cut_to(*pair) for pair in zip(found, expected, strict=True)]
    return found
