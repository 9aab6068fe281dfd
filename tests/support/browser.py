import shutil


def find_chromium():
    """A browser on the PATH, or None for Playwright's own."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
