"""Two people with a scene's Settings open at once."""

from portal.scenes.models import Scene
from tests.portal.forms import form_on, forms_on


def settings_form(person, scene, action="/settings/save"):
    return form_on(person.browser, f"/scenes/{scene.pk}/settings", action)


def test_an_older_form_saves_only_what_its_user_changed(scene, people):
    older = settings_form(people.editor, scene)
    settings_form(people.owner, scene).submit(method="full", false_alarms="2.5", prompts="van\r\nbag")

    assert "Saved." in older.submit(name="Gate").text
    saved = Scene.objects.values_list("name", "method", "false_alarms", "prompts").get()
    assert saved == ("Gate", "full", 2.5, ["van", "bag"])


def test_a_field_that_both_changed_is_a_conflict_and_keeps_what_was_typed(scene, people, monkeypatch):
    older = settings_form(people.editor, scene)
    settings_form(people.owner, scene).submit(name="Yard", labeller="none")

    refused = older.submit(name="Gate", flow="dis")
    assert "Scene name (now “Yard”): somebody changed this" in refused.text
    assert Scene.objects.values_list("name", "flow").get() == ("Yard", "auto")

    with monkeypatch.context() as patch:
        patch.setattr(people.editor.browser, "get", lambda *_, **__: refused)
        again = next(form for form in forms_on(people.editor.browser, older.page) if "save" in form.action)
    again.submit()
    assert Scene.objects.values_list("name", "flow", "labeller").get() == ("Gate", "dis", "none")


def test_an_older_form_does_not_shorten_retention(scene, people):
    settings_form(people.owner, scene, "/retention").submit(days="7")
    older = settings_form(people.owner, scene, "/retention")
    settings_form(people.owner, scene, "/retention").submit(days="90")

    older.submit()
    assert "(now “90”)" in older.submit(days="8").text
    assert Scene.objects.get().retention_days == 90
