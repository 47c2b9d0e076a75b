"""Parse the command line, run the command, and turn errors into exit statuses."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .common import Commands, note

MODULES = (
    "demo",
    "ingest",
    "memory",
    "review",
    "operate",
    "retention",
    "analyse",
    "kafka",
    "serve",
    "mcp",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="memweir", description="Governed long-term memory for AI agents."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = Commands(parser)
    for name in MODULES:
        import_module(f".{name}", __package__).register(commands)
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"memweir {version('memweir')}")
        parser.exit()


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe gets UTF-8 whatever the locale; a terminal shows what it can.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    parser, words = build_parser(), sys.argv[1:] if argv is None else argv
    if words and words[0].startswith("--") and words[0] not in ("--help", "--version"):
        parser.error(f"options go after the command: memweir COMMAND {words[0]}")
    args = parser.parse_args(words)
    from ...schemas.errors import MemweirError

    try:
        status = args.run(args) or 0
        sys.stdout.flush()
    except MemweirError as error:
        note(f"memweir: {error}")
        return 1
    except KeyboardInterrupt:
        note("memweir: interrupted. What was acknowledged is kept.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
