from django.http import HttpResponse
from ninja import Router

from portal.access import fetch
from portal.api.common import Call
from portal.scenes.models import Scene
from portal.teams.models import Role
from portal.uploads import tus

router = Router()


# The tus specification describes these, and a client for it can't be made from a schema.
@router.api_operation(["POST", "OPTIONS"], "/scenes/{int:id}/uploads", include_in_schema=False)
def begin_upload(request: Call, id: int) -> HttpResponse:
    scene = fetch(request.auth, Scene.objects.select_related("team"), Role.EDITOR, pk=id)
    return tus.create(request, request.auth, scene.team, scene, "api:upload")


@router.api_operation(
    ["HEAD", "PATCH", "DELETE", "GET", "POST", "OPTIONS"], "/uploads/{int:id}", include_in_schema=False
)
def upload(request: Call, id: int) -> HttpResponse:
    return tus.serve(request, request.auth, id)
