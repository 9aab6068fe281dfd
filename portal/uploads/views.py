import json

from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse
from django.urls import reverse

from portal.access import Request, fetch
from portal.scenes.models import Scene
from portal.teams.models import Role, Team, User
from portal.uploads import tus
from portal.uploads.models import Stage, Upload
from xvad_engine.video.suffixes import IMAGE_SUFFIXES, MASKS, VIDEO_SUFFIXES


def begin(request: Request, pk: int) -> HttpResponse:
    scene = fetch(request.user, Scene.objects.select_related("team"), Role.EDITOR, pk=pk)
    return tus.create(request, request.user, scene.team, scene, "upload")


def begin_scan(request: Request, pk: int) -> HttpResponse:
    """One video becomes a scene of its own, and is scanned."""
    return tus.create(
        request, request.user, fetch(request.user, Team.objects.all(), Role.EDITOR, pk=pk), None, "upload"
    )


def upload(request: Request, pk: int) -> HttpResponse:
    return tus.serve(request, request.user, pk)


def for_page(user: User, scene: Scene | None) -> str:
    """JSON for upload.js: the uploads that it can go on with, and which of a folder's files count."""
    unfinished = Upload.objects.filter(user=user, scene=scene, stage__in=(Stage.RECEIVING, Stage.NEEDS_RATE))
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
