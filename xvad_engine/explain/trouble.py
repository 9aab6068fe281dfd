"""Explaining trouble with the camera."""

from xvad_engine.channels.camera import Trouble
from xvad_engine.explain.build import nearest_at
from xvad_engine.explain.rarity import rarity
from xvad_engine.explain.records import Alarm, Explanation, Part, alarm_of
from xvad_engine.reference.model import FullModel
from xvad_engine.video.frames import Moment

THRESHOLDS = 2  # its score
SENTENCES = {
    "cut": "A cut: the picture jumped to another view or another moment.",
    "flash": "A flash lit up the whole picture.",
    "light": "The light changed all at once: a lamp, or a switch to infrared.",
    "infrared": "The camera switched to infrared.",
    "colour": "The camera switched from infrared back to colour.",
    "covered": "The camera is covered, or it is too dark to see.",
    "moved": "The camera has moved.",
    "wrong camera": "This footage is from the wrong camera: it doesn't show this scene's fixed view.",
}
UNSEARCHED = " The rest of the video could not be searched."


def trouble_score(model: FullModel) -> float:
    return THRESHOLDS * model.threshold


def explain_trouble(
    model: FullModel, trouble: Trouble, moment: Moment, score: float, note: str = ""
) -> Explanation:
    match, cause = trouble.shown.match, trouble.cause
    view = int(model.normal.views.origins[match.view])
    return Explanation(
        frame=moment.frame,
        time=moment.time,
        score=score,
        threshold=model.threshold,
        sentence=SENTENCES[cause] + note,
        picture=(model.settings.width, model.settings.height),
        grid=model.settings.grid,
        percentiles=(),
        top_cells=(),
        descriptors=(),
        departures=(),
        nearest_normal=nearest_at(model, view, 1 - match.here, "camera", None),
        shape=model.settings.patches,
        cause=cause,
        parts=(Part("camera", cause, None, score),),
        rarity=rarity(model, model.tail.hours / (model.tail.troubles + 0.5)),
    )


def trouble_alarm(model: FullModel, trouble: Trouble) -> Alarm:
    note = "" if trouble.latest.home else " It was not searched." if trouble.never_home else UNSEARCHED
    explanation = explain_trouble(model, trouble, trouble.shown.moment, trouble_score(model), note)
    return alarm_of(trouble.first.moment, trouble.end, model.settings.grid, explanation)
