from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files.move import file_move_safe
from django.db import transaction
from django.db.models import QuerySet
from ninja import File, Form, Router, Status, UploadedFile
from ninja.pagination import paginate

from portal.access import fetch, role_on, visible
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.schemas import (
    ActivityOut,
    Problem,
    SceneChange,
    SceneIn,
    SceneOut,
    UploadOut,
    VideoChange,
    VideoOut,
)
from portal.clock import starts, zones
from portal.jobs.requests import request_demo
from portal.scenes import footage, manage
from portal.scenes.adding import add_upload, name_on_disk
from portal.scenes.models import Activity, Purpose, Scene, Video
from portal.teams.models import Role, Team, User
from portal.text import clean_name
from xvad_engine.errors import InputError
from xvad_engine.limits import check_rate
from xvad_engine.options import DEFAULT_METHOD

router = Router(tags=["Scenes and footage"])
SCENES = Scene.objects.select_related("team", "current")


@router.get("/scenes", response={200: list[SceneOut], **PROBLEMS})
@paginate(Paging)
def list_scenes(request: Call) -> QuerySet[Scene]:
    return visible(request.auth, SCENES)


@router.post("/scenes", response={201: SceneOut, **PROBLEMS})
def create_scene(request: Call, body: SceneIn) -> Status[Scene]:
    team = _team(request.auth, body.team)
    with transaction.atomic():
        scene = manage.create_scene(team, request.auth, body.name, body.method or DEFAULT_METHOD)
        manage.change_scene(
            scene, request.auth, **body.model_dump(exclude={"team", "method"}, exclude_unset=True)
        )
    return Status(201, scene)


def _team(user: User, name: str | None) -> Team:
    if name is not None:
        return fetch(user, Team.objects.all(), Role.EDITOR, name__iexact=clean_name("team", name))
    teams = [team for team in visible(user, Team.objects.all()) if role_on(team).includes(Role.EDITOR)]
    if not teams:
        raise PermissionDenied("This needs the editor role.")
    if len(teams) > 1:
        raise InputError("team", "you can edit in more than one", f"Name one of {', '.join(map(str, teams))}")
    return teams[0]


@router.get("/scenes/{int:id}", response={200: SceneOut, **PROBLEMS})
def get_scene(request: Call, id: int) -> Scene:
    return fetch(request.auth, SCENES, pk=id)


@router.patch("/scenes/{int:id}", response={200: SceneOut, **PROBLEMS})
def change_scene(request: Call, id: int, body: SceneChange) -> Scene:
    scene = fetch(request.auth, SCENES, Role.EDITOR, pk=id)
    manage.change_scene(scene, request.auth, **body.model_dump(exclude_unset=True))
    return scene


@router.get("/scenes/{int:id}/videos", response={200: list[VideoOut], **PROBLEMS})
@paginate(Paging)
def list_videos(request: Call, id: int, purpose: Purpose | None = None) -> QuerySet[Video]:
    videos = fetch(request.auth, SCENES, pk=id).videos.all()
    return videos.filter(purpose=purpose) if purpose else videos


@router.post(
    "/scenes/{int:id}/videos",
    response={frozenset({200, 201}): UploadOut, frozenset({413, 507}): Problem, **PROBLEMS},
)
def upload_video(
    request: Call, id: int, file: File[UploadedFile], purpose: Form[Purpose], fps: Form[float | None] = None
) -> Status[Video]:
    """A video, or a zip of pictures or videos. `fps` is for footage with no rate, or a wrong one.

    Sending the same file again gives 200, not 201. Any tus client can upload to `/scenes/{id}/uploads`
    instead, and resume.
    """
    scene, name = fetch(request.auth, SCENES, Role.EDITOR, pk=id), file.name or "video"
    check_rate(name, fps)
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        # The only upload handler that is installed writes to disk.
        path = Path(scratch, name_on_disk(name))
        file_move_safe(file.temporary_file_path(), str(path))  # type: ignore[attr-defined]
        added = add_upload(scene, request.auth, path, name, purpose, fps)
    video = added.videos[0]
    video.videos = [each.pk for each in added.videos]  # type: ignore[attr-defined]
    video.notice = " ".join([video.notice, *added.notes]).strip()
    return Status(201 if added.new else 200, video)


@router.get("/videos/{int:id}", response={200: VideoOut, **PROBLEMS})
def get_video(request: Call, id: int) -> Video:
    return fetch(request.auth, Video.objects.all(), pk=id)


@router.patch("/videos/{int:id}", response={200: VideoOut, **PROBLEMS})
def move_video(request: Call, id: int, body: VideoChange) -> Video:
    video = fetch(request.auth, Video.objects.all(), Role.EDITOR, pk=id)
    if "started_at" in body.model_fields_set:
        wall = None if body.started_at is None else zones.parse("The start", body.started_at)
        starts.set_start(video, request.auth, wall)
    if body.purpose:
        footage.change_purpose(video, request.auth, body.purpose)
    video.refresh_from_db()
    return video


@router.get("/scenes/{int:id}/activity", response={200: list[ActivityOut], **PROBLEMS})
@paginate(Paging)
def list_activity(request: Call, id: int) -> QuerySet[Activity]:
    """Newest first."""
    return fetch(request.auth, SCENES, pk=id).activity.select_related("user")


@router.post("/teams/{int:id}/demo", response={201: SceneOut, **PROBLEMS})
def add_demo(request: Call, id: int) -> Status[Scene]:
    return Status(
        201, request_demo(fetch(request.auth, Team.objects.all(), Role.EDITOR, pk=id), request.auth)
    )
