"""Two people change one annotation."""

import json

import pytest
from django.http import Http404, QueryDict

from portal.review.annotations import annotate, save_edit
from portal.review.models import Annotation

FIELDS = {"start_frame": 1, "end_frame": 2, "box": None, "category": "Bag", "note": ""}
SHOWN = {"frames": ["1", "2"], "box": "[0.0, 0.0, 1.0, 1.0]", "category": "Bag", "note": ""}


def edit(annotation, user, shown=SHOWN, **changes):
    posted = QueryDict(mutable=True)
    posted["shown"] = json.dumps(shown)
    return save_edit(annotation, user, posted, **FIELDS | changes)


def test_a_stale_edit_keeps_a_colleagues_change_and_replaces_it_only_when_told_of_it(alarm, people):
    user = people.editor.user
    annotation = annotate(alarm.video, user, **FIELDS)
    people.owner.send(f"/annotations/{annotation.pk}/edit", start_frame=1, end_frame=9, category="Box")

    def saved():
        return Annotation.objects.values_list("end_frame", "category", "note").get()

    assert edit(annotation, user, note="Red")["conflict"] is None
    assert saved() == (9, "Box", "Red")
    refused = edit(annotation, user, category="Case")
    assert "The category (now “Box”)" in refused["conflict"]
    assert saved() == (9, "Box", "Red")
    assert edit(annotation, user, SHOWN | refused["shown"], category="Case")["conflict"] is None
    assert saved() == (9, "Case", "Red")


def test_an_edit_that_loses_a_race_with_a_removal_brings_nothing_back(alarm, people):
    user = people.editor.user
    annotation = annotate(alarm.video, user, **FIELDS)
    people.owner.send(f"/annotations/{annotation.pk}/delete")
    with pytest.raises(Http404):
        annotate(annotation, user, **FIELDS)
    with pytest.raises(Http404):
        edit(annotation, user, note="Red")
    assert not Annotation.objects.exists()
