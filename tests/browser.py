"""The system's Chromium, with its own background traffic switched off."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

_QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"


def installed():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        options = {"executable_path": installed(), "args": _QUIET.split()}
        with closing(playwright.chromium.launch(**options)) as browser:
            yield browser
