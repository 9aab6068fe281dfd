"""Finding a nearest normal example among a scene's videos."""

from django.urls import reverse

from portal.scenes.models import Video
from portal.scenes.pictures import ZOOM, loop_url
from portal.scenes.playback import is_counted
from xvad_engine.explain.records import NearestNormal
from xvad_engine.features.settings import Box


def source_of(scene_id: int, sha256: str) -> Video | None:
    return Video.objects.filter(scene=scene_id, sha256=sha256).first()


def nearest_urls(
    scene_id: int, nearest: NearestNormal | None, box: Box | None, zoom: float = ZOOM
) -> tuple[str | None, str | None]:
    """Its still and its loop, where its footage is here."""
    if nearest is None or (video := source_of(scene_id, nearest.sha256)) is None:
        return None, None
    loop = loop_url(video.pk, nearest.frame, box or (0, 0, 1, 1), zoom) if is_counted(video) else None
    return reverse("still", args=[video.pk, nearest.frame]) if loop else None, loop
