from datetime import datetime
from typing import Any, Literal

from django.http import Http404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from portal.access import fetch
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.scenes import router as scenes_router
from portal.api.schemas import SceneOut
from portal.keeping import bin, retention
from portal.keeping.tidying import DiskUse, disk_use
from portal.keeping.views import in_bin
from portal.scenes.models import Scene, Video
from portal.teams.models import Role, Team
from xvad_engine.errors import InputError

router = Router(tags=["Keeping and deleting"])
DONE: dict[Any, Any] = {204: None, **PROBLEMS}

Kind = Literal["scene", "video"]


class BinnedOut(Schema):
    kind: Kind
    id: int
    name: str
    binned_at: datetime
    binned_by: str | None = Field(None, alias="binned_by.email", description="Null if it expired")

    @staticmethod
    def resolve_kind(obj: bin.Thing) -> str:
        return type(obj).__name__.lower()


class RetentionIn(Schema):
    days: int | None = Field(description="Null keeps footage for ever")


def _put(request: Call, thing: bin.Thing, anyway: bool) -> Status[None]:
    if any(bin.human_work(thing).values()) and not anyway:
        raise InputError(
            thing.name,
            "people have judged, discussed or annotated it",
            "Add ?anyway=true to bin their work too",
        )
    bin.put(thing, request.auth)
    return Status(204, None)


# One address can have only one router.
@scenes_router.delete("/videos/{int:id}", response=DONE)
def delete_video(request: Call, id: int, anyway: bool = False) -> Status[None]:
    """To the bin. If anyone has judged or discussed it, only `anyway`."""
    return _put(request, fetch(request.auth, Video.objects.all(), Role.EDITOR, pk=id), anyway)


@scenes_router.delete("/scenes/{int:id}", response=DONE)
def delete_scene(request: Call, id: int, anyway: bool = False) -> Status[None]:
    """As for a video."""
    return _put(request, fetch(request.auth, Scene.objects.all(), Role.EDITOR, pk=id), anyway)


@router.get("/videos/{int:id}/dependants", response={200: list[str], **PROBLEMS})
@paginate(Paging)
def video_dependants(request: Call, id: int) -> list[str]:
    return bin.dependants(fetch(request.auth, Video.objects.all(), pk=id))


@router.get("/scenes/{int:id}/dependants", response={200: list[str], **PROBLEMS})
@paginate(Paging)
def scene_dependants(request: Call, id: int) -> list[str]:
    return bin.dependants(fetch(request.auth, Scene.objects.all(), pk=id))


@router.get("/teams/{int:id}/bin", response={200: list[BinnedOut], **PROBLEMS})
@paginate(Paging)
def list_bin(request: Call, id: int) -> list[bin.Thing]:
    return bin.listed(fetch(request.auth, Team.objects.all(), Role.EDITOR, pk=id))


@router.delete("/teams/{int:id}/bin", response=DONE)
def empty_bin(request: Call, id: int) -> Status[None]:
    """All that is in it now, for good. To erase only what you have listed, delete each thing by itself."""
    bin.empty(fetch(request.auth, Team.objects.all(), Role.OWNER, pk=id), request.auth)
    return Status(204, None)


@router.post("/bin/{kind}/{int:id}/restore", response=DONE)
def restore(request: Call, kind: Kind, id: int) -> Status[None]:
    bin.restore(in_bin(request.auth, kind, id, Role.EDITOR), request.auth)
    return Status(204, None)


@router.delete("/bin/{kind}/{int:id}", response=DONE)
def erase(request: Call, kind: Kind, id: int) -> Status[None]:
    """For good."""
    if not bin.erase(in_bin(request.auth, kind, id, Role.OWNER), request.auth):
        raise Http404
    return Status(204, None)


@router.get("/scenes/{int:id}/disk", response={200: DiskUse, **PROBLEMS})
def get_disk_use(request: Call, id: int) -> DiskUse:
    return disk_use(fetch(request.auth, Scene.objects.all(), pk=id))


@router.put("/scenes/{int:id}/retention", response={200: SceneOut, **PROBLEMS})
def set_retention(request: Call, id: int, body: RetentionIn) -> Scene:
    scene = fetch(request.auth, Scene.objects.all(), Role.OWNER, pk=id)
    retention.set_retention(scene, request.auth, body.days)
    return scene
