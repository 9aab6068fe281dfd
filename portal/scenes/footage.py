"""Moving a video between the normal footage and the footage to search."""

from portal.jobs.requests import score_with_current
from portal.review import joins
from portal.scenes.models import Purpose, Video, changing, record
from portal.teams.models import User


def change_purpose(video: Video, user: User, purpose: Purpose) -> None:
    with changing(video.scene_id):
        row = Video.objects.filter(pk=video.pk)
        row.update(purpose=purpose, awaits_score=purpose == Purpose.TEST and video.scene.folders.exists())
        joins.moved(row)
        score_with_current(video.scene_id, row)
        record(video.scene_id, user, f"moved {video} to {purpose.label}")
