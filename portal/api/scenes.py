from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.files.move import file_move_safe
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponseBase
from ninja import File, Form, Router, Status, UploadedFile
from ninja.errors import HttpError
from ninja.pagination import paginate

from portal.access import fetch, role_on, visible
from portal.api.common import PROBLEMS, Call, Paging
from portal.api.schemas import Problem, SceneChange, SceneIn, SceneOut, TeamOut, UploadOut, VideoOut
from portal.scenes import footage, manage
from portal.scenes.adding import add_upload, name_on_disk
from portal.scenes.exports import export_result
from portal.scenes.models import Purpose, Scene, Video
from portal.teams.models import Role, Team, User
from portal.text import clean_name
from xvad_engine.errors import InputError
from xvad_engine.limits import check_rate
from xvad_engine.options import DEFAULT_METHOD

router = Router(tags=["Scenes and footage"])
SCENES = Scene.objects.select_related("team", "current")
CSV = {"responses": {200: {"description": "OK", "content": {"text/csv": {"schema": {"type": "string"}}}}}}


@router.get("/teams", response={200: list[TeamOut], **PROBLEMS})
@paginate(Paging)
def list_teams(request: Call) -> QuerySet[Team]:
    return visible(request.auth, Team.objects.all())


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


@router.delete("/videos/{int:id}", response={204: None, **PROBLEMS})
def delete_video(request: Call, id: int) -> Status[None]:
    """Refused if anyone has judged or discussed it."""
    footage.delete_video(fetch(request.auth, Video.objects.all(), Role.EDITOR, pk=id), request.auth)
    return Status(204, None)


@router.get("/videos/{int:id}/scores.csv", response={200: None, 409: Problem, **PROBLEMS}, openapi_extra=CSV)
def get_scores(request: Call, id: int) -> HttpResponseBase:
    """The file that `xvad score` writes, from the current reference."""
    video = fetch(request.auth, Video.objects.select_related("scene"), pk=id)
    result = video.results.filter(reference=video.scene.current_id, partial=False).first()
    if result is None:
        raise HttpError(
            409, f"{video}: the current reference has not scored it. Score the scene, and wait for that."
        )
    return export_result(result, "csv")
