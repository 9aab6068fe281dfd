"""Moving a video between the normal footage and the footage to search."""

from portal.scenes.models import Purpose, Video, changing, record
from portal.teams.models import User


def change_purpose(video: Video, user: User, purpose: Purpose) -> None:
    with changing(video.scene_id):
        Video.objects.filter(pk=video.pk).update(purpose=purpose)
        record(video.scene_id, user, f"moved {video} to {purpose.label}")
