"""Messages that an import leaves out on purpose. They are counted, so that none just vanishes."""

from typing import Any

from .options import Skipped

DO_NOT_REMEMBER = Skipped('marked "do not remember"')
ONLY_ATTACHMENT = Skipped("holding only an attachment")

_ATTACHED = frozenset(
    (
        *("image", "image_url", "input_image", "image_file", "image_asset_pointer"),
        *("audio", "input_audio", "audio_asset_pointer", "video", "video_url"),
        *("file", "input_file", "document", "text-plain"),
    )
)


def is_marked_private(record: object) -> bool:
    """Whether a ChatGPT conversation or message is marked as not to be remembered."""
    return any(holder.get("is_do_not_remember") for holder in _with_metadata(record))


def has_attachment(message: Any) -> bool:
    """In any format: beside the content, or as one of its parts."""
    lists = ("attachments", "files", "files_v2")
    if any(holder.get(name) for holder in _with_metadata(message) for name in lists):
        return True
    content = message.get("content") if isinstance(message, dict) else None
    parts = content.get("parts") if isinstance(content, dict) else content
    return isinstance(parts, list) and any(
        isinstance(part, dict) and str(part.get("type") or part.get("content_type")) in _ATTACHED
        for part in parts
    )


def _with_metadata(record: object) -> list[dict[str, Any]]:
    holders = (record, record.get("metadata")) if isinstance(record, dict) else ()
    return [holder for holder in holders if isinstance(holder, dict)]
