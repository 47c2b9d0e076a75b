"""Reading bytes and sample files as an import would."""

import zipfile
from io import BytesIO
from pathlib import Path

from memweir.app.importers.options import Options
from memweir.app.importers.reading import read
from memweir.schemas.event import Event

SAMPLES = Path(__file__).parent / "importers" / "samples"


def sample(name):
    return (SAMPLES / name).read_text(encoding="utf-8")


def items(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return list(read(BytesIO(data), Options(**{"user": "ana", **options})))


def events(content, **options):
    found = [item for _, item in items(content, **options)]
    assert [item for item in found if not isinstance(item, Event)] == []
    return found


def outline(content, **options):
    """Each event's text, and each bad record's line and cause."""
    return [
        item.text if isinstance(item, Event) else f"{where.removeprefix('stdin:')}: {item.detail}"
        for where, item in items(content, **options)
    ]


def zipped(members):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
