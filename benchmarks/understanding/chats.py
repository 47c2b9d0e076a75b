"""Scores whole conversations: a JSON list of `{"events": [...]}`, each one user's history.

Labels, if there are any, are beside it with the suffix `.labels`. A line is
`chat|event id|must or may|subjects|attributes|value|now or not`, with `/` between alternatives
and `me` for the speaker, or `chat|event id|taste`, `routine` or `howto`. `must` is a fact that a
friend would remember, and `may` one that is true.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from memweir import Memory, Memweir

from .sentences import SLACK, WITHDRAWING, stopped

_EXCUSED_BY = {"preference": {"taste", "routine"}, "policy": {"routine"}, "skill": {"howto"}}
_SYNONYMS = (
    "spouse wife husband",
    "partner girlfriend boyfriend",
    "mother mom",
    "father dad",
    "pet dog cat puppy",
)


def judged(memory: Memweir, file: Path) -> Iterator[tuple[str, bool, str]]:
    chats = json.loads(file.read_text(encoding="utf-8"))
    memory.publish(
        event | {"user_id": number} for number, chat in enumerate(chats) for event in chat["events"]
    )
    memory.wait()
    labels: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
    labelled = file.with_suffix(".labels")
    for row in labelled.read_text(encoding="utf-8").splitlines() if labelled.exists() else ():
        chat, event_id, *label = row.casefold().split("|")
        labels[chat, event_id].append(label)
    for number, chat in enumerate(chats):
        resting: dict[str, list[Memory]] = defaultdict(list)
        for one in memory.memories(user_id=str(number), status=None):
            for event_id in one.event_ids:
                resting[event_id].append(one)
        for event in chat["events"]:
            memories = resting[event["id"]]
            yield "not_stopped", not any(map(stopped, memories)), event["text"]
            acts = [one for one in memories if one.reason in WITHDRAWING]
            went = [one.text for act in acts for one in _targets(memory, act)]
            yield "nothing_withdrawn", not acts, f"{event['text'][:150]} -> {went}"
            if labelled.exists():
                yield from _turn(event, memories, labels[str(number), event["id"].casefold()])


def _targets(memory: Memweir, act: Memory) -> list[Memory]:
    ended = memory.trace(act.event_ids[0], user_id=act.user_id).changes
    held = {one.id: one for one in memory.memories(user_id=act.user_id, status=None)}
    return [held[one.memory_id] for one in ended if one.superseded_by == act.id]


def _turn(
    event: dict[str, str], memories: list[Memory], labels: list[list[str]]
) -> Iterator[tuple[str, bool, str]]:
    kept = [m for m in memories if m.status in ("active", "superseded") and m.kind != "episode"]
    sorts, speaker = {label[0] for label in labels}, event["speaker"].casefold()
    for one in (one for one in kept if one.event_ids[0] == event["id"]):
        if one.kind == "fact":
            right = any(_fits(one, speaker, label) for label in labels)
            yield "facts_right", right, f"{one.subject}, {one.attribute}, {one.value}: {one.text}"
        else:
            yield "standing_right", bool(sorts & _EXCUSED_BY[one.kind]), one.text
    tastes = [one.text.casefold() for one in kept if one.kind == "preference"]
    for label in (label for label in labels if label[0] == "must"):
        as_taste = "hobby" in label[2] and any(label[3] in text for text in tastes)
        found = as_taste or any(_fits(one, speaker, label) for one in kept)
        yield "facts_found", found, f"{label[2]}, {label[3]}: {event['text']}"
    if "taste" in sorts:
        yield "tastes_found", bool(tastes) or any(m.kind == "fact" for m in kept), event["text"]


def _fits(memory: Memory, speaker: str, label: list[str]) -> bool:
    if memory.kind != "fact" or len(label) == 1:
        return False
    _, subjects, names, value, state = label
    subject, said = str(memory.subject).casefold(), str(memory.value).casefold()
    if (subject in (speaker, "user")) != (subjects == "me"):
        return False
    if subjects != "me" and not any(name in subject for name in subjects.split("/")):
        return False
    if (memory.negated or memory.reason == "historical") != (state == "not"):
        return False
    longer = value in said and len(said) - len(value) <= SLACK
    shorter = said in value and len(said) >= len(value) / 2
    return (longer or shorter) and _names(str(memory.attribute).casefold(), names.split("/"))


def _names(attribute: str, allowed: list[str]) -> bool:
    """One word in common will do, unless it is "favorite"."""
    words = {word for name in allowed for word in name.split()} - {"favorite"}
    for group in map(str.split, _SYNONYMS):
        words.update(group if set(group) & set(allowed) else ())
    return attribute in allowed or not words.isdisjoint(attribute.split())
