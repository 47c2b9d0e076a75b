"""The system's Chromium, with its own background traffic switched off, and the console in it."""

import shutil
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlencode

from playwright.sync_api import expect, sync_playwright

_QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
PATIENCE_MS = 15_000

expect.set_options(timeout=PATIENCE_MS)


def installed():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        options = {"executable_path": installed(), "args": _QUIET.split()}
        with closing(playwright.chromium.launch(**options)) as browser:
            yield browser


@contextmanager
def consoles(browser, server):
    """Opens sign-in links. No page may fail, open a dialog, or ask another host for anything."""
    faults = []

    def opened(token, locale="en-GB", **options):
        context = stack.enter_context(closing(browser.new_context(locale=locale, **options)))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent))
        page.goto(f"{server.url}/#token={token}")
        page.wait_for_selector("main[aria-busy=false]")
        return page

    with ExitStack() as stack:
        yield opened
    assert faults == []


def visit(page, view, **query):
    """Open an address, and return once its view is drawn."""
    page.evaluate(
        """address => new Promise(painted => {
            addEventListener("painted", () => setTimeout(painted), {once: true});
            setTimeout(painted, 60_000);
            import("./console/api.js").then(({go}) => go(address));
        })""",
        f"#/{view}?{urlencode(query)}",
    )
    expect(page.locator("nav [aria-current]")).to_have_attribute("data-view", view)


def press_when_ready(page, key):
    expect(page.locator(".verdict .primary")).to_be_enabled()
    page.keyboard.press(key)
