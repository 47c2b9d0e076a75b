"""`memweir ingest`: import files."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..importers import FORMATS
from .common import (
    Arguments,
    Commands,
    emit,
    note,
    one_line,
    open_client,
    scope_flag,
    settings_of,
    table,
    visible,
)

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from ...schemas.event import Event
    from ..importers.options import Options
    from ..importers.reading import Item

SHOWN = 10
"""How many events a dry run shows."""
LOG_SECONDS = 5


def register(commands: Commands) -> None:
    parser = commands.add("ingest", "import events, chat exports, logs or a diary", run)
    flag = parser.add_argument
    flag("files", nargs="+", metavar="FILE", help="a file, a ZIP, or - for standard input")
    flag("--user", help="whose memory, for records that name no user")
    scope_flag(flag, "where the memories apply, for records that do not say")
    flag(
        "--format",
        type=str.lower,
        choices=FORMATS,
        metavar="F",
        help=f"one of {', '.join(FORMATS)} (default: by content)",
    )
    flag(
        "--timezone",
        type=_zone,
        metavar="ZONE",
        help="of times with no offset, such as Asia/Shanghai (default: the timezone setting)",
    )
    flag("--time", type=_time, help="when records with no time happened (default: now)")
    flag("--dates", choices=("dmy", "mdy", "ymd"), help="the order in a date such as 03/04/2025")
    flag("--decimal", choices=("point", "comma"), help="the decimal mark in a table's numbers")
    flag("--encoding", help="such as big5 or shift_jis (default: by content)")
    flag(
        "--dry-run",
        action="store_true",
        help="store nothing and show how the files are read; with --json, print every event",
    )


def _zone(name: str) -> "ZoneInfo":
    from ...schemas.settings import Settings

    try:
        return Settings(timezone=name).zone
    except ValueError:
        raise argparse.ArgumentTypeError("not an IANA time zone, such as Asia/Shanghai") from None


def _time(written: str) -> str:
    from ...schemas.event import checked_time

    try:
        return str(checked_time(written))
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{written!r} {error}") from None


def run(args: Arguments) -> int:
    from ...schemas.errors import InvalidInputError
    from ..client.bulk import COUNTS
    from ..importers.reading import read

    options = _options(args)
    refused: list[str] = []
    skipped: Counter[str] = Counter()

    def items() -> Iterator["Item"]:
        for name in args.files:
            source = sys.stdin.buffer if name == "-" else Path(name)
            try:
                yield from read(source, options, _remark, skipped)
            except InvalidInputError as error:
                refused.append(name)
                _remark(str(error))

    found = items()
    if args.dry_run:
        invalid = _dry_run(args, found)
        if skipped:
            note(_skipped(skipped))
        return int(invalid > 0 or bool(refused))
    # No store is opened, and no directory made, for files that give nothing.
    first = next(found, None)
    counts = dict.fromkeys(map(str, COUNTS), 0)
    if first:
        counts |= _store(args, chain([first], found))
    counts["skipped"] = skipped.total()
    if first or skipped or args.json or not refused:
        emit(args, counts, lambda: _summary(counts, skipped))
    return int(counts["invalid"] > 0 or bool(refused))


def _store(args: Arguments, items: Iterator["Item"]) -> dict[str, int]:
    from tqdm import tqdm

    from ..importers.mem0 import reconciled

    # A terminal gets a bar that is redrawn, and a log file a line now and then.
    with (
        open_client(args, "create") as client,
        tqdm(unit=" events", leave=False, disable=None) as bar,
    ):
        done, logged_at = 0, time.monotonic()

        def report(counts: dict[str, int], problems: list[tuple[str, str]]) -> None:
            nonlocal done, logged_at
            for where, cause in problems:
                _remark(f"{where}: {cause}")
            before, done = done, counts["events"] + counts["duplicates"] + counts["invalid"]
            bar.update(done - before)
            if bar.disable and time.monotonic() - logged_at > LOG_SECONDS:
                note(f"{done} events so far")
                logged_at = time.monotonic()

        def stored(tenant_id: str, user_id: str) -> list["Event"]:
            return client.export(tenant_id=tenant_id, user_id=user_id).events

        return client._ingest(reconciled(items, stored), report)


def _remark(message: str) -> None:
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr):
        note(message)


def _options(args: Arguments) -> "Options":
    from ..importers.options import Options

    settings = settings_of(args)
    return Options(
        user=args.user or None,
        tenant=args.tenant,
        time=args.time,
        scope=args.scope,
        zone=args.timezone or settings.zone,
        format=args.format,
        encoding=args.encoding,
        dates=args.dates,
        decimal=args.decimal,
        limits=settings.limits,
    )


def _skipped(skipped: Counter[str]) -> str:
    return f"Messages skipped: {', '.join(f'{n} {why}' for why, n in skipped.most_common())}."


def _summary(counts: dict[str, int], skipped: Counter[str]) -> str:
    lines = (
        "Events: {events} new, {duplicates} already stored, {invalid} invalid.\n"
        "Decisions: {accepted} accepted, {rejected} rejected, {pending} pending."
    ).format_map(counts)
    if skipped:
        lines += f"\n{_skipped(skipped)}"
    if counts["pending"]:
        lines += "\n`memweir review list` shows what is pending."
    if counts["invalid"]:
        lines += "\nInvalid records are kept as dead letters. Correct them and run this again."
    return lines


def _dry_run(args: Arguments, items: Iterator["Item"]) -> int:
    """Returns how many records are invalid."""
    from ...schemas.event import Event

    counts: Counter[str] = Counter()
    rows: list[list[object]] = []
    for where, item in items:
        if not isinstance(item, Event):
            counts["invalid"] += 1
            note(f"{where}: {item.detail}")
            continue
        counts["events"] += 1
        if args.json:
            print(item.model_dump_json(exclude_defaults=True))
        elif len(rows) < SHOWN:
            when = item.time and item.time.isoformat(" ", "seconds")
            rows.append([when, item.user_id, item.speaker or item.role, _content(item)])
    if rows:
        print(visible(table(["time", "user", "from", "content"], rows)))
    if counts:
        note(f"Events: {counts['events']} read, {counts['invalid']} invalid. Nothing was stored.")
    return counts["invalid"]


def _content(event: "Event") -> str:
    words = one_line(event.text or "")
    parts = [words if len(words) <= 60 else f"{words[:59]}…"]
    if event.action:
        parts.append(f"{event.action.intent}({event.action.params or ''!s:.60})")
    parts += [f"{name}={value!r}" for name, value in (event.signals or {}).items()][:8]
    return " ".join(filter(None, parts))
