"""The files to read in a ZIP, and in the ZIPs that it holds."""

import re
import shutil
import zipfile
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from ...schemas.errors import InvalidInputError

MAX_MEMBERS = 100_000
CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json", re.IGNORECASE)
CONVERSATIONS_ZIP = re.compile(r"conversations.*\.zip", re.IGNORECASE)
PORTAL_FOLDER = "User Online Activity"
"""Where OpenAI's Privacy Portal puts the ZIPs of conversations and of uploaded files."""

_DATA = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".md")


class _Member(NamedTuple):
    name: str
    """With the names of the archives around it."""
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.info.filename)


def too_large(most: int) -> InvalidInputError:
    return InvalidInputError(f"unpacks to more than {most} bytes; raise limits.archive_bytes")


def files_in_zip(name: str, file: IO[bytes], most: int) -> Generator[tuple[str, IO[bytes]]]:
    """An export's conversations and nothing else of it: its other files hold account details."""
    with ExitStack() as stack:
        members = _listed(name, file, stack)
        is_portal = any(PORTAL_FOLDER in member.path.parts for member in members)
        inner = [member for member in members if member.path.suffix.lower() == ".zip"]
        inner = [] if _named(CONVERSATIONS, members) else _named(CONVERSATIONS_ZIP, inner) or inner
        _check(inner, most)
        for member in inner:
            # Reading a ZIP takes seeks, and each one backwards would inflate this member anew.
            copy = stack.enter_context(TemporaryFile())
            with _opened(member) as content:
                shutil.copyfileobj(content, copy)
            members += _listed(member.name, copy, stack)
        wanted = _named(CONVERSATIONS, members)
        if is_portal and not wanted:
            raise InvalidInputError("is a Privacy Portal export that holds no conversations")
        wanted = wanted or [member for member in members if member.path.suffix.lower() in _DATA]
        if not wanted:
            raise InvalidInputError(f"holds no file that ends in {', '.join(_DATA)}")
        _check(wanted, most)
        for member in wanted:
            with _opened(member) as content:
                yield member.name, content


def _named(pattern: re.Pattern[str], members: list[_Member]) -> list[_Member]:
    return [member for member in members if pattern.fullmatch(member.path.name)]


def _listed(name: str, file: IO[bytes], stack: ExitStack) -> list[_Member]:
    """An archive's members by name, less the hidden ones."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(file))
    except (zipfile.BadZipFile, ValueError):
        raise InvalidInputError("is a damaged or incomplete ZIP; download it again") from None
    if len(archive.infolist()) > MAX_MEMBERS:
        raise InvalidInputError(f"holds more than {MAX_MEMBERS} files; unpack it first")
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise InvalidInputError("is an office document; save it as CSV or plain text")
    infos = sorted(archive.infolist(), key=lambda info: info.filename)
    members = (_Member(f"{name}/{info.filename}", archive, info) for info in infos)
    return [member for member in members if not member.path.name.startswith(".")]


def _check(members: list[_Member], most: int) -> None:
    # zipfile stops at a member's declared size, so a false one gains nothing.
    if sum(member.info.file_size for member in members) > most:
        raise too_large(most)
    for member in members:
        if member.info.flag_bits & 0x41:
            raise InvalidInputError("is an encrypted ZIP; unpack it first")
        # zipfile puts no bound on one read of the other methods.
        if member.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInputError("is not compressed with Deflate; unpack it first")


def _opened(member: _Member) -> IO[bytes]:
    try:
        return member.archive.open(member.info)
    except (ValueError, OverflowError):
        raise InvalidInputError("is a damaged ZIP; download it again") from None
