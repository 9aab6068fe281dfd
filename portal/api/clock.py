from datetime import datetime, time
from typing import Annotated, Literal

from django.db.models import QuerySet
from ninja import Field, Query, Router, Schema, Status
from ninja.pagination import paginate

from portal.access import fetch, role_on
from portal.api.common import PROBLEMS, Call, Paging
from portal.clock import manage
from portal.clock.preview import Preview, preview
from portal.scenes.models import Scene
from portal.teams.models import Role
from portal.watch.manage import retry_failed, with_counts
from portal.watch.models import Arrival, Folder, Stage
from xvad_engine.schedule import Hours

router = Router(tags=["Clock time and watched folders"])
SCENES = Scene.objects.all()
Wall = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9](:00)?$", examples=["08:00"])]


class PeriodRow(Schema):
    name: str = Field(description="Rows with one name are one period")
    days: list[int] = Field(description="On which it begins; Monday is 0")
    start: Wall
    end: Wall = Field(description="On the next day, unless it is after `start`")


class Reading(Schema):
    time_zone: str | None = Field(None, description="Such as Europe/Berlin")
    name_pattern: str | None = Field(None, description="Such as %Y%m%d_%H%M%S; empty for none")
    name_zone: str | None = Field(
        None, description="Of the times in names, such as UTC; empty for the camera's"
    )
    metadata_clock: Literal["", "utc", "local"] | None = Field(
        None, description="How to read the time in a file's metadata; empty not to"
    )


class Clock(Reading):
    periods: list[PeriodRow] | None = Field(
        None, description="For the next fit. The first row that fits wins"
    )


class FolderOut(Schema):
    id: int
    path: str | None = Field(description="On the server; null unless you are an owner")
    purpose: str
    in_place: bool
    problem: str
    waiting: int
    taken: int
    failed: int

    @staticmethod
    def resolve_path(obj: Folder) -> str | None:
        return obj.path_for(role_on(obj.scene))


class FileOut(Schema):
    id: int
    name: str
    size: int
    written_at: datetime
    stage: Stage
    error: str
    video: int | None = Field(alias="video_id")


@router.get("/scenes/{int:id}/clock", response={200: Clock, **PROBLEMS})
def get_clock(request: Call, id: int) -> Scene:
    return fetch(request.auth, SCENES, pk=id)


@router.patch("/scenes/{int:id}/clock", response={200: Clock, **PROBLEMS})
def change_clock(request: Call, id: int, body: Clock) -> Scene:
    """Starts are read again. A scene with periods is refitted if its normal footage moves to other hours."""
    scene = fetch(request.auth, SCENES, Role.EDITOR, pk=id)
    periods = (
        None
        if body.periods is None
        else [
            Hours(row.name, tuple(row.days), time.fromisoformat(row.start), time.fromisoformat(row.end))
            for row in body.periods
        ]
    )
    manage.change_clock(scene, request.auth, periods=periods, **body.model_dump(exclude={"periods"}))
    return scene


@router.get("/scenes/{int:id}/clock/preview", response={200: Preview, **PROBLEMS})
def preview_clock(request: Call, id: int, settings: Query[Reading]) -> Preview:
    """What these settings would make of the scene's files."""
    return preview(manage.with_clock(fetch(request.auth, SCENES, pk=id), **settings.model_dump()))


@router.get("/scenes/{int:id}/folders", response={200: list[FolderOut], **PROBLEMS})
@paginate(Paging)
def list_folders(request: Call, id: int) -> QuerySet[Folder]:
    """Only `xvad import --watch` adds one."""
    return with_counts(fetch(request.auth, SCENES, pk=id).folders.all())


@router.get("/scenes/{int:id}/files", response={200: list[FileOut], **PROBLEMS})
@paginate(Paging)
def list_files(request: Call, id: int, stage: Stage | None = None) -> QuerySet[Arrival]:
    """Those seen in its watched folders, the newest first."""
    files = fetch(request.auth, SCENES, pk=id).arrivals.order_by("-written_at", "-pk")
    return files.filter(stage=stage) if stage else files


@router.post("/scenes/{int:id}/files/retry", response={204: None, **PROBLEMS})
def retry_failed_files(request: Call, id: int) -> Status[None]:
    retry_failed(fetch(request.auth, SCENES, Role.EDITOR, pk=id), request.auth)
    return Status(204, None)
