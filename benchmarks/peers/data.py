"""The public data sets as histories, and the scores of what was recalled from them.

mem0's environment imports this too, so it uses the standard library alone.
"""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

BUDGET = 500
_UNANSWERABLE = 5
_WORD = re.compile(r"[\u4e00-\u9fff]|[a-z0-9]+")
_STEM = 5
_OPENER = re.compile(r"(?:^|(?<=[.!?] ))[\w']+")
_EMPTY_WORDS = frozenset((
    "a", "an", "and", "are", "as", "at", "by", "for", "from", "he", "her", "his", "in", "is", "it",
    "of", "on", "or", "she", "the", "their", "they", "to", "was", "were", "with",
))  # fmt: skip


class Question(NamedTuple):
    text: str
    answer: str
    evidence: frozenset[str]


class History(NamedTuple):
    user_id: str
    events: list[dict[str, Any]]
    questions: list[Question]
    now: datetime
    """When the questions are asked: a day after the last event."""


def history(events: list[dict[str, Any]], questions: list[Question]) -> History:
    now = max(event["time"] for event in events) + timedelta(days=1)
    return History(events[0]["user_id"], events, questions, now)


def retold(events: list[dict[str, Any]], user_id: str) -> list[dict[str, Any]]:
    """The events for another user, with each sentence changed so that no cache has seen it."""
    change = rf"\g<0> {user_id}"
    return [
        event | {"user_id": user_id, "id": str(at), "text": _OPENER.sub(change, event["text"])}
        for at, event in enumerate(events)
    ]


def locomo(path: Path, most: int | None = None) -> list[History]:
    """LoCoMo's conversations. Questions that have no answer or no evidence are left out."""
    samples = json.loads(path.read_text(encoding="utf-8"))[:most]
    return [_conversation(f"locomo-{at}", sample) for at, sample in enumerate(samples)]


def _conversation(user_id: str, sample: dict[str, Any]) -> History:
    talk: dict[str, Any] = sample["conversation"]
    events: list[dict[str, Any]] = []
    sessions = [name for name, turns in talk.items() if isinstance(turns, list)]
    for session in sorted(sessions, key=lambda name: int(name.rpartition("_")[2])):
        began = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        for place, turn in enumerate(talk[session]):
            picture = turn.get("blip_caption")
            events.append(
                {
                    "user_id": user_id,
                    "id": turn["dia_id"],
                    "session_id": session,
                    "speaker": turn["speaker"],
                    "text": f"{turn['text']} [image: {picture}]" if picture else turn["text"],
                    "time": began.replace(tzinfo=UTC) + timedelta(seconds=place),
                }
            )
    ids = frozenset(event["id"] for event in events)
    questions = [
        Question(item["question"], str(item["answer"]), cited)
        for item in sample["qa"]
        if item["category"] != _UNANSWERABLE and (cited := ids & _turn_ids(item["evidence"]))
    ]
    return history(events, questions)


def _turn_ids(labels: list[str]) -> set[str]:
    """Some labels hold several ids, a stray colon or a leading zero."""
    pairs = (pair for label in labels for pair in re.findall(r"(\d+):(\d+)", label))
    return {f"D{int(session)}:{int(turn)}" for session, turn in pairs}


def memdaily(path: Path, most: int | None = None) -> list[History]:
    """MemDaily `items`, each in the middle of the file's `distractors`, ten minutes apart."""
    content = json.loads(path.read_text(encoding="utf-8"))
    noise: list[str] = content["distractors"]
    histories: list[History] = []
    for at, item in enumerate(content["items"][:most]):
        user = {"user_id": f"memdaily-{at}"}
        story = [
            {"id": f"m{m['mid']}", "text": m["message"], "location": m["place"], "time": _time(m)}
            for m in item["message_list"]
        ]
        before: list[dict[str, Any]] = []
        after: list[dict[str, Any]] = []
        for place, text in enumerate(noise, -(len(noise) // 2)):
            side, anchor = (before, story[0]) if place < 0 else (after, story[-1])
            time = anchor["time"] + timedelta(minutes=10 * place + 5)
            side.append({"id": f"n{place}", "text": text, "time": time})
        asked = item["question_list"][0]
        cited = frozenset(f"m{step}" for step in asked["target_step_id"])
        question = Question(asked["question"], str(asked["answer"]), cited)
        events = [user | event for event in (*before, *story, *after)]
        histories.append(history(events, [question]))
    return histories


def _time(message: dict[str, Any]) -> datetime:
    year, month, day, hour, minute = map(int, re.findall(r"\d+", message["time"]))
    return datetime(year, month, day, hour, minute, tzinfo=timezone(timedelta(hours=8)))


class Mark(NamedTuple):
    evidence: float
    answer_words: float | None


def mark(question: Question, shown: str, cited: Iterable[str]) -> Mark:
    """The share of the evidence that is cited, and of the answer's words that are shown."""
    wanted = _stems(question.answer)
    return Mark(
        len(question.evidence.intersection(cited)) / len(question.evidence),
        len(wanted & _stems(shown)) / len(wanted) if wanted else None,
    )


def quality(marks: list[Mark]) -> dict[str, float]:
    return {
        "questions": len(marks),
        "evidence": 100 * fmean(mark.evidence for mark in marks),
        "answer_words": 100 * fmean(m.answer_words for m in marks if m.answer_words is not None),
    }


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.casefold()) if word not in _EMPTY_WORDS}
