import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import find_chromium
from tests.support.mail import mail_server
from tests.support.server import PASSWORD, free_port, installation


@pytest.fixture
def stopped(tmp_path):
    with installation(tmp_path) as server:
        yield server


@pytest.fixture
def server(stopped):
    return stopped.hurry().start()


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    """One server for a module whose tests each keep to a team of their own. Its email is in `mail`."""
    with (
        installation(tmp_path_factory.mktemp("portal")) as server,
        mail_server(port := free_port()) as server.mail,
    ):
        server.env |= {"XVAD_URL": server.url, "EMAIL_URL": f"smtp://127.0.0.1:{port}"}
        yield server.hurry().start()


@pytest.fixture
def new_page():
    """Each page is another person's browser. A script error or a blocked resource fails the test.

    Nothing plays by itself unless a test asks, as drawing video without a GPU takes a core.
    """
    problems = []

    def note(message):
        if message.type == "error" and not re.search(
            "status of (400|413)|ERR_FAILED", message.text
        ):  # uploads
            problems.append(message.text)

    def open_page(server=None, email=None, **options):
        page = browser.new_context(**{"reduced_motion": "reduce"} | options).new_page()
        page.on("console", note)
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: dialog.accept())
        if email:
            page.goto(server.url)
            page.get_by_label("Email").fill(email)
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Sign in").click()
            expect(page.get_by_role("heading", name="Scenes", exact=True)).to_be_visible()
        return page

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield open_page
        browser.close()
    assert problems == []


@pytest.fixture
def team(portal, new_page, request):
    name = re.sub(r"\W", "", request.node.name)[-20:].lower()
    api = portal.add_user(f"ann.{name}@example.org", name)
    portal.add_user(f"bo.{name}@example.org", name, "reviewer")

    def scored(train, test, **settings):
        scene = api.scene_with(train, test, **settings)
        assert api.finish(api.post(f"/scenes/{scene}/score"))["state"] == "succeeded"
        return f"{portal.url}/scenes/{scene}", api.get(f"/scenes/{scene}/alarms")["items"]

    ann, bo = (
        new_page(portal, f"{who}.{name}@example.org", viewport={"width": 1280, "height": 900})
        for who in ("ann", "bo")
    )
    return SimpleNamespace(api=api, scored=scored, ann=ann, bo=bo)
