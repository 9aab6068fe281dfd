import json
from dataclasses import dataclass
from typing import Annotated, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse
from django.urls import reverse
from msgspec import Meta

from portal.access import Request, fetch
from portal.feedback import for_scripts, parsed
from portal.scenes.models import Scene
from portal.teams.models import Role, Team, User
from portal.uploads import receiving, tus
from portal.uploads.models import Stage, Upload
from xvad_engine.errors import InputError
from xvad_engine.video.suffixes import IMAGE_SUFFIXES, MASKS, VIDEO_SUFFIXES


@dataclass(frozen=True)
class QueuedFile:
    filename: str
    fingerprint: str
    length: Annotated[int, Meta(ge=0)]


def begin(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.select_related("team"), Role.EDITOR, pk=pk)
    return _begin(request, scene.team, scene)


def begin_scan(request: Request, pk: int) -> HttpResponse:
    """One video becomes a scene of its own, and is scanned."""
    return _begin(request, fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk), None)


def _begin(request: Request, team: Team, scene: Scene | None) -> HttpResponse:
    if "files" in request.POST:
        return _begin_batch(request, team=team, scene=scene)
    return tus.create(request, request.user, team, scene, "upload")


@for_scripts
def _begin_batch(request: Request, team: Team, scene: Scene | None) -> dict[str, Any]:
    """Begin an upload for each file that a page has queued, so that a reload lists those still waiting.

    A file that is refused gets no address. The page offers it again by tus, which says why.
    """
    receiving.sweep()
    urls: list[str | None] = []
    for file in parsed("The list of files", request.POST["files"], list[QueuedFile]):
        upload = Upload(user=request.user, team=team, scene=scene)
        metadata = request.POST.dict() | {"filename": file.filename, "fingerprint": file.fingerprint}
        try:
            tus.begin(upload, metadata, file.length)
        except (InputError, OSError):
            urls.append(None)
        else:
            urls.append(reverse("upload", args=[upload.pk]))
    return {"urls": urls}


def upload(request: Request, pk: int) -> HttpResponse:
    return tus.serve(request, request.user, pk)


def for_page(user: User, scene: Scene | None) -> str:
    """JSON for upload.js: the uploads that have not become videos, and which of a folder's files count."""
    own = Upload.objects.filter(user=user, scene=scene)
    # A page's refusal stays until it is dismissed, or a file of that name is added again.
    added_again = Exists(own.filter(name=OuterRef("name"), pk__gt=OuterRef("pk")))
    refused = Q(stage=Stage.REFUSED) & ~Q(fingerprint="") & ~added_again
    unfinished = own.filter(Q(stage__in=(Stage.RECEIVING, Stage.NEEDS_RATE)) | refused)
    known = {
        "unfinished": [
            tus.describe(each)
            | {
                "url": reverse("upload", args=[each.pk]),
                "endpoint": reverse("begin_upload", args=[scene.pk])
                if scene
                else reverse("scan_clip", args=[each.team_id]),
                "purpose": each.purpose,
                "fingerprint": each.fingerprint,
            }
            for each in unfinished
        ],
        "videos": sorted(VIDEO_SUFFIXES),
        "images": sorted(IMAGE_SUFFIXES),
        "masks": MASKS,
    }
    return json.dumps(known, cls=DjangoJSONEncoder)
