"""Play labelled files through the whole pipeline, with default settings, and score what is kept.

    python -m benchmarks.understanding FILE... [--misses]

A `.json` file holds conversations (see `chats.py`), a `.jsonl` file single sentences (see
`sentences.py`), and a `.yaml` file stories like those in tests/scenarios.
"""

import argparse
import runpy
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from memweir import Memweir

from . import chats, sentences

_PLAYER = Path(__file__).parents[2] / "tests" / "stories.py"


def stories(memory: Memweir, file: Path) -> Iterator[tuple[str, bool, str]]:
    player = runpy.run_path(str(_PLAYER))
    for name, steps in player["load"](file).items():
        try:
            player["play"](memory, steps)
        except AssertionError as error:
            yield "stories", False, f"{name}: {error}"
        else:
            yield "stories", True, name


_SCORERS = {".json": chats.judged, ".jsonl": sentences.judged, ".yaml": stories}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="list them, which spends the sets")
    options = parser.parse_args()
    if unknown := [file for file in options.files if file.suffix not in _SCORERS]:
        parser.error(f"{unknown[0]} is not a .json, .jsonl or .yaml file")
    print("| File | Figure | % | Of |\n|---|---|---|---|")
    for file in options.files:
        right, total = Counter[str](), Counter[str]()
        with tempfile.TemporaryDirectory() as data, Memweir(data) as memory:
            for figure, good, what in _SCORERS[file.suffix](memory, file):
                right[figure] += good
                total[figure] += 1
                if options.misses and not good:
                    print(f"missed {figure}: {what[:300]!r}")
        for figure, count in sorted(total.items()):
            print(f"| {file.name} | {figure} | {100 * right[figure] / count:.1f} | {count} |")


if __name__ == "__main__":
    main()
