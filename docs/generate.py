"""Rewrite the parts of the docs that come from the code: python docs/generate.py"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from memweir.app.cli.main import build_parser
from memweir.schemas.reasons import REASONS

DOCS = Path(__file__).parent
COMMON = "common options"


def _commands(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    groups = [one for one in parser._actions if isinstance(one, argparse._SubParsersAction)]
    if not groups:
        yield parser
    for group in groups:
        for command in group.choices.values():
            yield from _commands(command)


def _arguments(command: argparse.ArgumentParser, *, common: bool) -> str:
    rows: list[str] = []
    for group in command._action_groups:
        for action in group._group_actions if (group.title == COMMON) == common else ():
            value = action.metavar or " or ".join(action.choices or ()) or action.dest.upper()
            value = {0: "", "?": f"[{value}]", "+": f"{value}..."}.get(action.nargs, value)
            name = " ".join([*action.option_strings[-1:], value]).strip()
            required = " (required)" if action.required and action.option_strings else ""
            if action.dest != "help":
                rows.append(f"| `{name}` | {action.help}{required} |")
    return "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) if rows else ""


def cli() -> str:
    commands = list(_commands(build_parser()))
    parts = ["Every command takes these, after its name:", _arguments(commands[0], common=True)]
    for command in commands:
        summary = command.description or ""
        parts += [f"## {command.prog}", f"{summary[0].upper()}{summary[1:]}."]
        parts.append(_arguments(command, common=False))
    return "\n\n".join(filter(None, parts))


def reasons() -> str:
    rows = [
        f"| `{code}`{' *' * r.hides} | {r.outcome} | {r.detail} |" for code, r in REASONS.items()
    ]
    return "\n".join(["| Code | Outcome | Meaning |", "|---|---|---|", *rows])


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    written: dict[Path, str] = {}
    for name, part in (("cli.md", cli), ("architecture.md", reasons)):
        mark = part.__name__
        before, _, after = re.split(f"<!-- /?{mark} -->", (DOCS / name).read_text("utf-8"))
        written[DOCS / name] = f"{before}<!-- {mark} -->\n{part()}\n<!-- /{mark} -->{after}"
    return written


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
