"""The console's files. They are the same for everyone and hold no data, so they need no token."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import Request, Response

from ...language.languages import chinese
from ...schemas.reasons import REASONS, WITHDRAWALS

Page = Callable[[Request], Awaitable[Response]]

_FOLDER = Path(__file__).parent.parent / "console"
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def pages() -> dict[str, Page]:
    """By path."""
    found = {
        f"/console/{file.name}": _page(file.read_bytes(), _MEDIA[file.suffix])
        for file in _FOLDER.iterdir()
        if file.suffix in _MEDIA
    }
    found["/"] = found.pop("/console/index.html")
    # The extractor's own vocabulary, so that the console keeps no second list.
    names = {
        name: words.partition(",")[0]
        for name, words in (chinese.attributes.ATTRIBUTES | chinese.attributes.RELATIONS).items()
    }
    module = f"export default {json.dumps({name: word for name, word in names.items() if word})};"
    found["/console/attributes-zh.js"] = _page(module.encode(), _MEDIA[".js"])
    details = {code: reason.detail for code, reason in REASONS.items()}
    module = f"export const details = {json.dumps(details)};"
    module += f"export const withdrawals = {json.dumps(WITHDRAWALS)};"
    found["/console/reasons.js"] = _page(module.encode(), _MEDIA[".js"])
    return found


def _page(content: bytes, media_type: str) -> Page:
    async def page(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return page
