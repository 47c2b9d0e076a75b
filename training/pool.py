"""Reads the open corpora that NOTICE lists, as conversations. Their text is never committed."""

import csv
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

from memweir.language.languages import HAN

Conversation = list[tuple[str, str]]
"""Each message's author (`u`, `b` or `a`, as in the labelling guide) and text."""

_BESIDE_HAN = re.compile(rf" (?=[{HAN}，。！？])|(?<=[{HAN}，。！？]) ")


def _json(file: Path) -> list | dict:
    return json.loads(file.read_text(encoding="utf-8"))


def _rows(file: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as opened:
        return list(csv.DictReader(opened, delimiter=delimiter))


def _in_turn(texts: list[str], authors: str = "ub") -> Conversation:
    return [(authors[at % 2], text) for at, text in enumerate(texts)]


def _topical(root: Path) -> Iterator[Conversation]:
    for file in sorted(root.glob("Topical-Chat/conversations/valid_*.json")):
        for chat in dict(_json(file)).values():
            yield _in_turn([turn["message"] for turn in chat["content"]])


def _casino(root: Path) -> Iterator[Conversation]:
    for chat in _json(root / "CaSiNo/data/split/casino_train.json"):
        said = [turn for turn in chat["chat_logs"] if not turn["task_data"]]
        yield [("ub"[turn["id"].endswith("2")], turn["text"]) for turn in said]


def _goemotions(root: Path) -> Iterator[Conversation]:
    file = root / "GoEmotions-pytorch/data/original/train.tsv"
    for line in file.read_text(encoding="utf-8").split("\n"):
        yield [("u", line.partition("\t")[0])]


def _arena(root: Path) -> Iterator[Conversation]:
    with (root / "arena-hard-auto/data/arena-hard-v2.0/question.jsonl").open("rb") as file:
        yield from ([("u", json.loads(line)["prompt"])] for line in file)


def _nlu(root: Path) -> Iterator[Conversation]:
    for file in sorted(root.glob("NLU-Evaluation-Data/trainset/*.csv")):
        yield from ([("u", row["answer_from_anno"] or "")] for row in _rows(file, ";"))


def _banking(root: Path) -> Iterator[Conversation]:
    for row in _rows(root / "task-specific-datasets/banking_data/train.csv"):
        yield [("u", row["text"])]


def _weibo(root: Path) -> Iterator[Conversation]:
    for line in (root / "CDial-GPT/data/toy_train.txt").read_text(encoding="utf-8").splitlines():
        yield _in_turn(_BESIDE_HAN.sub("", line).split("\t"))


def _cped(root: Path) -> Iterator[Conversation]:
    rows = _rows(root / "CPED/data/CPED/valid_split.csv")
    for _, scene in groupby(rows, lambda row: row["Dialogue_ID"]):
        lines = list(scene)
        yield [("ub"[row["Speaker"] != lines[0]["Speaker"]], row["Utterance"]) for row in lines]


def _kdconv(root: Path) -> Iterator[Conversation]:
    for file in sorted(root.glob("KdConv/data/*/dev.json")):
        yield from (_in_turn([one["message"] for one in chat["messages"]]) for chat in _json(file))


def _crosswoz(root: Path) -> Iterator[Conversation]:
    with zipfile.ZipFile(root / "CrossWOZ/data/crosswoz/val.json.zip") as archive:
        for chat in json.loads(archive.read("val.json")).values():
            yield _in_turn([one["content"] for one in chat["messages"]], "ua")


SOURCES: dict[str, Callable[[Path], Iterator[Conversation]]] = {
    "topical": _topical,
    "casino": _casino,
    "goemotions": _goemotions,
    "arena": _arena,
    "nlu": _nlu,
    "banking": _banking,
    "weibo": _weibo,
    "cped": _cped,
    "kdconv": _kdconv,
    "crosswoz": _crosswoz,
}
