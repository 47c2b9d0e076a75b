"""Spends labels where the shipped reader fires. `README.md` describes a round."""

import argparse
import json
import random
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from memweir.language.model import labels, reader, screen, threads
from memweir.language.model.encoder import load_encoder
from memweir.language.model.inputs import Piece, pieces
from memweir.language.model.window import Window
from memweir.schemas.settings import EmbedderSettings

from . import conversations, pool

_FIRES = {
    ("fact", "correction"): 0.12,
    (*labels.STANDING, "skill"): 0.25,
    ("directive",): 0.08,
    (*labels.ACTS, "private", "plan", "passing"): 0.2,
}
_ANSWER = re.compile(r"([\[{])([-<]?)(\w+) ([^\[\]{}]+)[\]}]")
_FLAG = re.compile(rf"(?<= )(?:~|!(?:{'|'.join(labels.FLAGS)})\b)")
_AT_ONCE = 512


def _unlabelled(root: Path, source: str, most: int, among: str) -> Iterator[tuple[str, Window]]:
    files = conversations.LABELLED.glob("*.txt")
    done = {" ".join(row.split()[:3]) for file in files for row in file.read_text().splitlines()}
    chats = list(enumerate(pool.SOURCES[source](root)))
    random.Random(len(done)).shuffle(chats)
    found = (
        (f"{source} {number}.{turn} {start}-{end}", window)
        for number, chat in chats
        for turn in range(len(chat))
        for (start, end), window in conversations.in_context(chat, turn).items()
        if re.search(among, window.text)
    )
    return islice(((place, window) for place, window in found if place not in done), most)


def _read(known: dict[str, Piece], window: Window) -> reader.Scored:
    return screen.plain(window, known) or reader.read(window, known)


def propose(root: Path, source: str, most: int, among: str, sheet: Path) -> None:
    """Write the sheet, and beside it where each of its sentences came from."""
    encoder, waiting = load_encoder(EmbedderSettings()), _unlabelled(root, source, most, among)
    fired: list[tuple[str, Window]] = []
    while some := list(islice(waiting, _AT_ONCE)):
        known = pieces(encoder, (text for _, window in some for text in window.texts()))
        read = threads.each(partial(_read, known), [window for _, window in some])
        for one, scored in zip(some, read, strict=True):
            fired += [one] * any(scored.score(*names) >= least for names, least in _FIRES.items())
    rows = [f"# {source}"]
    for number, (_, window) in enumerate(fired, 1):
        whose = "other" if window.answers else "same"
        before = f"({whose}: {window.previous_text[-80:]}) " if window.previous else ""
        rows.append(" ".join(f"{number} {before}» {window.text}".split()))
    sheet.write_text("\n".join(rows) + "\n", encoding="utf-8")
    places = [(place, window.text, window.previous_text) for place, window in fired]
    sheet.with_suffix(".json").write_text(json.dumps(places))


def merge(sheet: Path) -> None:
    """Turn the answers beside a sheet into labels by position. No answer means `plain`."""
    places = json.loads(sheet.with_suffix(".json").read_text())
    given: dict[int, str] = {}
    for row in filter(None, sheet.with_suffix(".ans").read_text(encoding="utf-8").splitlines()):
        number, label, *_ = row.split()
        if label not in (*labels.LABELS, "quoted", "plain", "skip"):
            raise SystemExit(f"Unknown label: {row}")
        _, text, before = places[int(number) - 1]
        parts, reached = [label, *_FLAG.findall(row)], 0
        for bracket, mark, tag, words in _ANSWER.findall(row):
            pattern = re.compile(rf"(?<![a-z]){re.escape(words)}(?![a-z])", re.IGNORECASE)
            within = text if bracket == "[" else before
            found = pattern.search(within, reached * (bracket == "[")) or pattern.search(within)
            if not found or tag not in (*labels.TAGS, "me"):
                raise SystemExit(f"Unknown tag, or words that are not in {within!r}: {row}")
            span = f"{mark}{tag}:{found.start()}-{found.end()}"
            parts.append(span if bracket == "[" else f"{{{span}}}")
            reached = found.end() if bracket == "[" else reached
        given[int(number)] = " ".join(parts)
    rows = (f"{one[0]} {given.get(number, 'plain')}\n" for number, one in enumerate(places, 1))
    target = conversations.LABELLED / sheet.name
    target.write_text("".join(row for row in rows if not row.endswith(" skip\n")))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.sheets", description=__doc__)
    commands = parser.add_subparsers(required=True)
    proposing = commands.add_parser("propose", help="write a sheet of sentences to label")
    proposing.add_argument("root", type=Path, help="the folder of open corpora")
    proposing.add_argument("source", choices=pool.SOURCES)
    proposing.add_argument("--most", type=int, default=10_000, help="sentences to read")
    proposing.add_argument("--among", default="", help="read only those that match this pattern")
    merging = commands.add_parser("merge", help="add a sheet's answers to the labels")
    for command, run in ((proposing, propose), (merging, merge)):
        command.add_argument("sheet", type=Path)
        command.set_defaults(run=run)
    options = vars(parser.parse_args())
    options.pop("run")(**options)


if __name__ == "__main__":
    main()
