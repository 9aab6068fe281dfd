"""An owner's pages, in a real browser."""

from playwright.sync_api import expect

from tests.support.browser import check_page
from tests.support.receiver import receiver
from tests.support.server import PASSWORD
from tests.support.two_factor import app_code


def test_the_bin_the_audit_log_webhooks_and_two_factor(stopped, new_page, street):
    stopped.env["XVAD_WEBHOOK_NETWORKS"] = "127.0.0.1"
    stopped.start().add_user("owner@example.org").scene_with([], [street.test])
    page = new_page(stopped, "owner@example.org", viewport={"width": 390, "height": 800})

    def follow(role, name, sign):
        page.get_by_role(role, name=name).first.click()
        expect(page.get_by_text(sign).first).to_be_visible()
        check_page(page)

    page.goto(f"{stopped.url}/scenes/1/footage")
    follow("link", "Delete…", "Move saturday.mp4 to the bin?")
    page.get_by_role("button", name="Move to the bin").click()
    page.goto(stopped.url)
    follow("link", "Bin", "saturday.mp4")
    page.get_by_role("link", name="Empty the bin").click()
    expect(page.get_by_text("That removes 1 video.")).to_be_visible()
    check_page(page)
    page.get_by_role("button", name="Delete for good").dblclick(delay=40)
    expect(page.get_by_role("heading", name="The bin is empty")).to_be_visible()
    assert not list(stopped.data.rglob("original.mp4"))
    follow("link", "Audit log", "deleted saturday.mp4 for good")

    with receiver() as heard:
        page.get_by_role("link", name="Webhooks").click()
        page.get_by_label("Address to post to").fill(heard.url)
        follow("button", "Add webhook", "Copy it now")
        page.reload()
        expect(page.get_by_role("link", name=heard.url)).to_have_count(1)
        expect(page.get_by_text("Copy it now")).to_have_count(0)
        page.get_by_role("link", name=heard.url).click()
        follow("button", "Send a test", "It answered 204")

    page.goto(f"{stopped.url}/account")
    page.get_by_label("What the token is for").fill("Nightly export")
    page.get_by_label("When the token expires").select_option("30")
    follow("button", "Create token", "Copy it now")
    follow("link", "Turn on", "Confirm that it is you")
    page.get_by_label("Password").fill(PASSWORD)
    follow("button", "Confirm", "Scan this")
    key = page.get_by_label("Or type in this key").input_value()
    page.get_by_label("Authenticator code").fill(app_code(key))
    follow("button", "Turn on", "Each signs you in once")

    def give_password():
        page.get_by_label("Email").fill("owner@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        follow("button", "Sign in", "Enter your code")

    follow("button", "Sign out", "No account?")
    give_password()
    follow("button", "Cancel", "No account?")
    give_password()
    page.get_by_label("Code").fill(app_code(key, 1))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Scenes", exact=True)).to_be_visible()
