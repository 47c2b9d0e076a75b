"""What commands share: their common flags, the client, and printing."""

import argparse
import json
import os
import sys
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ...schemas.settings import Settings
    from ..client.client import Memweir

DEFAULT_DATA = "./memweir-data"

Arguments = argparse.Namespace
Run = Callable[[Arguments], int | None]


class _TenantFlag(argparse.Action):
    """Also notes that the flag was given, which its default would hide."""

    def __call__(
        self, parser: object, namespace: Arguments, values: Any, option_string: str | None = None
    ) -> None:
        namespace.tenant, namespace.tenant_given = values, True


class Commands:
    """Adds commands, each with the flags that all of them take."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def add(self, name: str, summary: str, run: Run) -> argparse.ArgumentParser:
        """`run` returns the exit status, or None for success."""
        parser = self._commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run, parser=parser, tenant_given=False)
        flag, variable = parser.add_argument_group("common options").add_argument, os.environ.get
        flag(
            "--data",
            metavar="DIR",
            default=variable("MEMWEIR_DATA") or DEFAULT_DATA,
            help=f"the data directory (MEMWEIR_DATA; default {DEFAULT_DATA})",
        )
        flag("--kafka", metavar="HOST:PORT", help="keep the log on this broker (MEMWEIR_KAFKA)")
        flag(
            "--url",
            default=variable("MEMWEIR_URL"),
            help="use this server, with the token in MEMWEIR_TOKEN (MEMWEIR_URL)",
        )
        flag(
            "--tenant",
            action=_TenantFlag,
            default=variable("MEMWEIR_TENANT") or "default",
            help="the tenant (MEMWEIR_TENANT)",
        )
        flag("--config", metavar="FILE", help="settings (MEMWEIR_CONFIG; default ./memweir.toml)")
        flag("--json", action="store_true", help="print JSON")
        return parser

    def group(self, name: str, summary: str) -> "Commands":
        """A command with commands of its own, such as `review list`."""
        return Commands(self._commands.add_parser(name, help=summary, description=summary))


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"not JSON: {error}") from None
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError('give a JSON object, such as {"outside_temp": 33}')
    return value


class _ScopeFlag(argparse.Action):
    def __call__(
        self, parser: object, namespace: Arguments, values: Any, option_string: str | None = None
    ) -> None:
        namespace.scope = (namespace.scope or {}) | values


def _scope_entry(text: str) -> dict[str, str]:
    from ...schemas.scope import checked_scope

    key, _, value = text.partition("=")
    is_json = text.lstrip().startswith("{")
    if not (is_json or value):
        raise argparse.ArgumentTypeError("give KEY=VALUE, such as project=atlas, or a JSON object")
    try:
        return checked_scope(json_object(text) if is_json else {key: value}) or {}
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def scope_flag(flag: Callable[..., object], meaning: str) -> None:
    """Add `--scope`, which takes KEY=VALUE or a JSON object, and may be repeated."""
    summary = f"{meaning}; may be repeated"
    flag("--scope", action=_ScopeFlag, type=_scope_entry, metavar="KEY=VALUE", help=summary)


def named_tenant(args: Arguments) -> str | None:
    """For a command that covers every tenant unless one is named."""
    return args.tenant if args.tenant_given or os.environ.get("MEMWEIR_TENANT") else None


def refuse_tenant(args: Arguments, what: str) -> None:
    if args.tenant_given:
        args.parser.error(f"{what} covers every tenant, so it takes no --tenant")


def settings_of(args: Arguments) -> "Settings":
    from ..config import load_settings

    return load_settings(args.config, args.kafka)


def open_client(args: Arguments, if_new: Literal["create", "say", "refuse"] = "say") -> "Memweir":
    """A mistyped directory must not pass for an empty memory, least of all in a backup."""
    from ...schemas.errors import NotFoundError
    from ..client.client import Memweir

    if args.url:
        return Memweir(url=args.url, token=os.environ.get("MEMWEIR_TOKEN"), config=args.config)
    settings = settings_of(args)
    if not (
        settings.kafka.bootstrap or if_new == "create" or Path(args.data).expanduser().exists()
    ):
        if if_new == "refuse":
            raise NotFoundError(f"There is no data directory {args.data}. Name it with --data.")
        note(f"There was no data directory {args.data}, so an empty one is made.")
    return Memweir(args.data, config=settings)


def emit(args: Arguments, data: Any, text: Callable[[], str]) -> None:
    """Print a result: `data` as JSON with --json, and otherwise its text."""
    if args.json:
        from pydantic_core import to_jsonable_python

        print(json.dumps(to_jsonable_python(data), ensure_ascii=False, indent=2))
    elif lines := text():
        print(visible(lines))


def note(message: str) -> None:
    """Progress and remarks go to standard error."""
    print(visible(message), file=sys.stderr)


def visible(text: str) -> str:
    """Spell out control and invisible characters, so that stored text cannot drive a terminal."""
    return "".join(
        f"\\u{ord(char):04x}"
        if char not in "\n\t\u200d" and unicodedata.category(char) in ("Cc", "Cf", "Cs")
        else char
        for char in text
    )


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def table(header: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns, in which a Chinese character takes two cells."""

    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)

    cells = [["" if cell is None else one_line(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    padded = (
        (cell + " " * (most - width(cell)) for cell, most in zip(row, widths, strict=True))
        for row in cells
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)
