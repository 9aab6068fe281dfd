import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from portal.review.discussion import comments_on
from portal.review.models import Alarm
from portal.scenes.models import Reference, Scene


@pytest.mark.django_db(transaction=True)
def test_the_first_schema_migrates_whole():
    first = [*((app, "0001_initial") for app in ("teams", "scenes", "jobs", "review")), ("measure", None)]
    for target in reversed(first):
        MigrationExecutor(connection).migrate([target])
    apps = MigrationExecutor(connection).loader.project_state(first[:-1]).apps

    def create(model, **fields):
        return apps.get_model(model).objects.create(**fields)

    scene = create("scenes.Scene", team=create("teams.Team", name="Site"), name="Gate")
    job = create("jobs.Job", scene=scene, kind="fit", params={"false_alarms": 2})
    facts = {"settings": {}, "footage": [], "offered": [], "frames": 9, "cells": 24}
    reference = create("scenes.Reference", scene=scene, number=1, file=f"references/{job.pk}.xvad", **facts)
    video = create("scenes.Video", scene=scene, size=1, width=64, height=64)
    anchor = {"video": video, "start_frame": 1, "end_frame": 9, "left": 0, "top": 0, "right": 1, "bottom": 1}
    create("review.Comment", author=create("teams.User", email="a@example.org"), text="A bag", **anchor)
    create(
        "review.Alarm",
        result=create("scenes.Result", video=video, reference=reference),
        reference=reference,
        details={"cause": "stay", "rarity": {"hours": 3}},
        **dict.fromkeys(("peak_frame", "start_time", "peak_time", "duration", "score"), 1),
        **anchor,
    )

    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    reference, alarm = Reference.objects.get(), Alarm.objects.get()
    assert (Scene.objects.get().method, reference.summary) == ("paper", "24 of 64 cells can score.")
    assert reference.recipe.false_alarms == 2
    assert (alarm.cause, alarm.rarity, alarm.group, alarm.comment_count) == ("stay", 3, alarm.pk, 1)
    assert [comment.text for comment in comments_on(alarm)] == ["A bag"]
