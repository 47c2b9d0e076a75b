"""`python tests/screenshot.py` retakes docs/images/console.png, from a real server."""

import tempfile
from functools import partial
from pathlib import Path

from browser import chromium
from server import hold, running

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "console.png"


def fill_queue(client):
    hold(client, "Self-employed applicants need two years of accounts.", user_id="ben")
    say = partial(client.add, user_id="ana", session_id="s3")
    say("I live in Ghent.")
    say("Can you book a valuation near my home?")
    say("Let me check your address first.", role="assistant")
    quote = "the customer lives in Lille"
    fact = {"kind": "fact", "subject": "user", "attribute": "lives_in", "value": "Lille"}
    proposal = fact | {"text": "The customer lives in Lille.", "quote": quote}
    say(f"Address book, 2019: {quote}.", role="tool", proposals=[proposal])
    hold(client, "上海分行下周一搬到新的办公楼。", user_id="li")
    hold(client, "The branch closes at five\u200b on Fridays.", user_id="ben")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, running(data) as server, chromium() as browser:
        fill_queue(server.client())
        size = {"width": 1200, "height": 790}
        page = browser.new_page(locale="en-GB", viewport=size, device_scale_factor=1.5)
        page.goto(f"{server.url}/#token={server.token('review', name='reviewer')}")
        page.get_by_role("button", name="Contradicts a stronger source").click()
        page.wait_for_selector(".rival")
        page.screenshot(path=IMAGE, animations="disabled")
