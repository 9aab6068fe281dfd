"""One of each kind of thing that a team owns."""

import pytest
from django.core.files.base import ContentFile

from portal.hooks import manage
from portal.hooks.models import Event
from portal.keeping import bin
from portal.measure.models import LabelDraft
from portal.review.annotations import annotate
from portal.review.discussion import add_comment
from portal.review.models import Notification
from portal.storage import storage
from portal.teams.invitations import invite
from portal.teams.models import Role
from portal.uploads.models import Upload
from tests.portal.helpers import add


@pytest.fixture
def ids(scored, alarm, people, street):
    owner, team = people.owner.user, scored.team
    invite(team, Role.VIEWER, owner)
    storage.save(alarm.video.clip_file(alarm.peak_frame), ContentFile(b"clip"))
    bin.put(binned := add(scored, street.test, "test", "binned.mp4"), owner)
    webhook = team.webhooks.create(url="http://127.0.0.1:9/", keeper=owner, events=Event.values)
    return {
        "team": team.pk,
        "scene": scored.pk,
        "video": alarm.video_id,
        "binned": binned.pk,
        "result": alarm.result_id,
        "job": scored.jobs.first().pk,
        "alarm": alarm.pk,
        "member": owner.memberships.get().pk,
        "reference": scored.current_id,
        "comment": add_comment(alarm, owner, "Hello").pk,
        "annotation": annotate(alarm.video, owner, 1, 2, None, "Bag", "").pk,
        "notification": Notification.objects.create(
            user=owner, actor=people.editor.user, scene=scored, text="called you", path="/"
        ).pk,
        "upload": Upload.objects.create(user=owner, team=team, scene=scored, length=9).pk,
        "draft": LabelDraft.objects.create(scene=scored, user=owner, truths_json={}, omitted=[], notes=[]).pk,
        "invitation": team.invitations.get().pk,
        "webhook": webhook.pk,
        "delivery": manage.test(webhook).pk,
    }
