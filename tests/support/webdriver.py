"""Chromium, Firefox and WebKit as the system has them, driven through WebDriver.

Playwright, which the other browser tests use, drives only its own builds of the last two.
"""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.browser import find_chromium
from tests.support.server import PASSWORD
from tests.support.services import require

WAIT_SECONDS = 60
WINDOW = (1280, 1000)
# Both leave out loopback addresses. Whatever else a browser might ask for by itself goes nowhere.
CHROMIUM_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # no DNS over HTTPS either
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
# WebKit's driver leaves some visible text out of an element's own `text`.
FIND = """const [selector, text] = arguments;
    const isShown = (element) => element.checkVisibility() && element.innerText.includes(text);
    return [...document.querySelectorAll(selector)].find(isShown) ?? null;
"""


def path_of(program):
    require(program)
    return shutil.which(program)


# Selenium is always given the driver's path, so it never runs Selenium Manager, which downloads things.
def start_chromium(stack):
    options = webdriver.ChromeOptions()
    options.binary_location = path_of(find_chromium() or "chromium")
    for argument in ("--headless", "--no-sandbox", "--disable-background-networking", CHROMIUM_OFFLINE):
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(path_of("chromedriver")))


def start_firefox(stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox") or path_of("firefox-esr")
    options.add_argument("--headless")
    for name, value in FIREFOX_OFFLINE.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(path_of("geckodriver")))


def start_webkit(stack):
    driver = path_of("WebKitWebDriver")
    env = os.environ | {
        "DISPLAY": stack.enter_context(virtual_display()),
        "GDK_BACKEND": "x11",
        # Emulating a GPU would take both cores.
        "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        "WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1",
    }
    return webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver, env=env))


@contextmanager
def virtual_display():
    """Run an X server, as WebKit has no headless mode, and give its name."""
    command = [path_of("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1100x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


BROWSERS = {"chromium": start_chromium, "firefox": start_firefox, "webkit": start_webkit}


@contextmanager
def open_browser(name):
    with ExitStack() as stack:
        driver = stack.enter_context(BROWSERS[name](stack))
        driver.set_window_size(*WINDOW)
        driver.set_script_timeout(WAIT_SECONDS)
        yield Browser(driver)


class Browser:
    """The few things that a test does with a page, each of which waits until it can be done."""

    def __init__(self, driver):
        self.driver = driver
        self.run = driver.execute_script

    def goto(self, url):
        self.driver.get(url)
        # WebKit's driver can return before the page's modules have run.
        self.wait_for(lambda: self.run("return document.readyState") == "complete")

    def wait_for(self, condition, message=""):
        return WebDriverWait(self.driver, WAIT_SECONDS, 0.1).until(lambda _: condition(), message)

    def find(self, selector, text=""):
        """Return the first visible element that matches a CSS selector and shows this text."""

        return self.wait_for(lambda: self.run(FIND, selector, text), f"no {selector} shows {text!r}")

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def sign_in(self, url, email):
        self.goto(url)
        self.find("[name=login]").send_keys(email)
        self.find("[name=password]").send_keys(PASSWORD)
        self.find("button", "Sign in").click()
        self.find("h1", "Scenes")
