from ninja import Router, Status
from ninja.errors import HttpError

from portal.access import fetch
from portal.api.common import PROBLEMS, Call
from portal.api.schemas import JobOut, Problem
from portal.jobs.models import Job
from portal.review.objects import MAX_FRAME, request_frame, standing
from portal.scenes.models import Video
from portal.teams.models import Role
from xvad_engine.objects.records import Objects

router = Router(tags=["Object labels"])
VIDEOS = Video.objects.select_related("scene")
PATH = "/videos/{int:id}/frames/{int:frame}/objects"


@router.post(PATH, response={202: JobOut, **PROBLEMS})
def label_frame(request: Call, id: int, frame: int) -> Status[Job]:
    """Alarms' peak frames are labelled without asking."""
    return Status(202, request_frame(fetch(request.auth, VIDEOS, Role.REVIEWER, pk=id), frame, request.auth))


@router.get(PATH, response={200: Objects, 409: Problem, **PROBLEMS})
def get_objects(request: Call, id: int, frame: int) -> Objects:
    """Boxes are left, top, right and bottom, in fractions of the picture."""
    found = standing(fetch(request.auth, VIDEOS, pk=id), min(frame, MAX_FRAME), is_peak=False)
    if found.objects is None:
        raise HttpError(409, found.note)
    return found.objects
