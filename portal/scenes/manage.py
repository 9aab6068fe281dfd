"""Creating, renaming and deleting scenes."""

from django.db import transaction

from portal.scenes.models import Scene, changing, record
from portal.storage import delete_folder
from portal.teams.models import Team, User
from portal.text import clean_name
from xvad_engine.errors import InputError
from xvad_engine.options import DEFAULT_METHOD, settle_method


@transaction.atomic
def create_scene(
    team: Team, user: User | None, name: str, method: str = DEFAULT_METHOD, *, is_demo: bool = False
) -> Scene:
    name, method = clean_name("The scene's name", name), settle_method(method)
    scene = Scene.objects.create(team=team, name=name, method=method, is_demo=is_demo)
    record(scene.pk, user, "created the scene")
    return scene


def rename_scene(scene: Scene, user: User, name: str) -> None:
    name = clean_name("The scene's name", name)
    with changing(scene.pk):
        Scene.objects.filter(pk=scene.pk).update(name=name)
        record(scene.pk, user, f"renamed the scene from {scene.name} to {name}")


def delete_scene(scene: Scene) -> None:
    folder = scene.folder
    with changing(scene.pk):
        if scene.videos.exists():
            raise InputError(scene.name, "the scene still has footage", "Remove its videos first")
        scene.delete()
    delete_folder(folder)
