import shutil

from axe_playwright_python.sync_playwright import Axe


def find_chromium():
    """A browser on the PATH, or None for Playwright's own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def check_page(page):
    """No serious axe-core finding, in light or in dark, and nothing wider than the window."""
    for scheme, rules in (("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page, options={"resultTypes": ["violations"], **rules}).response["violations"]
        serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
        assert not serious, f"{page.url}: {serious}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def drag(page, locator, start, end):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    for (x, y), action in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        action()
