"""Moving and removing a scene's videos."""

from portal.jobs import lifecycle
from portal.scenes.models import Purpose, Video, changing, record
from portal.storage import delete_folder
from portal.teams.models import User
from xvad_engine.errors import InputError


def change_purpose(video: Video, user: User, purpose: Purpose) -> None:
    with changing(video.scene_id):
        Video.objects.filter(pk=video.pk).update(purpose=purpose)
        record(video.scene_id, user, f"moved {video} to {purpose.label}")


def delete_video(video: Video, user: User) -> None:
    with changing(video.scene_id):
        if video.comments.exclude(text="").exists() or video.verdicts.exists() or video.annotations.exists():
            raise InputError(
                video.name,
                "people have judged, discussed or annotated it",
                "It is kept so that their work stays",
            )
        for job in video.jobs.active():
            lifecycle.cancel(job)
        record(video.scene_id, user, f"removed {video}")
        video.comments.all().delete()  # what is left of deleted ones
        video.delete()
    delete_folder(video.folder)
