import csv
import io

from portal.teams.models import Team


def log(people, team, **query):
    found = people.owner.get(f"/teams/{team}/audit", **query).json()["items"]
    return [f"{entry['user']} {entry['text']}" for entry in reversed(found)]


def test_every_way_to_see_or_take_footage_is_noted(scored, alarm, people):
    video, team, viewer = alarm.video_id, scored.team_id, people.viewer
    for path in (
        f"/alarms/{alarm.pk}",
        f"/videos/{video}",
        f"/videos/{video}/play",
        f"/videos/{video}/frames/3.jpg",
    ):
        before = len(log(people, team, kind="view"))
        assert [viewer.browser.get(path).status_code for _ in range(2)] == [200, 200]
        assert len(log(people, team, kind="view")) == before + 1, path
    assert "viewer@example.org played saturday.mp4" in log(people, team)

    shared = (f"/videos/{video}/original", f"/alarms/{alarm.pk}/export.html", "/alarms.csv")
    shared += (f"/scenes/{scored.pk}/annotations.json", f"/references/{scored.current_id}/scene.xvad")
    exports = [(viewer.browser, path) for path in (*shared, f"/results/{alarm.result_id}/scores.npz")]
    exports += [(viewer.api, f"/api/v1{path}") for path in (*shared, f"/videos/{video}/scores.csv")]
    for count, (client, path) in enumerate(exports, 1):
        assert client.get(path).status_code == 200
        assert len(log(people, team, kind="export")) == count, path
    theirs = people.stranger.get(f"/teams/{Team.objects.get(name='Elsewhere').pk}/audit").text
    assert "saturday" not in theirs


def test_changes_of_access_are_noted_and_the_csv_holds_no_formula(scored, people):
    team, member = scored.team_id, people.viewer.user.memberships.get().pk
    people.owner.submit(f"/members/{member}/remove")
    people.editor.api.patch(f"/api/v1/scenes/{scored.pk}", {"name": "=1+1"}, content_type="application/json")
    assert log(people, team, words="REMOVED") == ["owner@example.org removed viewer@example.org"]
    assert {"editor@example.org signed in", "editor@example.org created the API token “tests”"} < set(
        log(people, team)
    )
    table = people.owner.browser.get(f"/teams/{team}/audit.csv?kind=change").getvalue().decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(table)))["scene"] == "'=1+1"
