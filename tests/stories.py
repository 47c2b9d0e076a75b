"""Plays a scenario: a list of steps, each a mapping whose first key is its verb.

Verbs: say, recall, memories, echo, noise, review, retract, correct, end_session, erase, replay. The
other keys are the call's options, and checks on what it returned. A pattern maps a memory's fields
to text that they must contain, or to a list of alternatives.
"""

import json
import random
import uuid
from datetime import UTC, datetime, timedelta

import yaml

from memweir.recall.tokens import count_tokens

PASSED_ON = {
    "id",
    "role",
    "speaker",
    "location",
    "scope",
    "expires",
    "signals",
    "action",
    "share",
    "proposals",
}
CHATTER = {
    "en": (
        "{} {} {}.",
        ["Skimmed a column on", "Overheard two people discussing", "Caught a radio piece on"],
        ["getting married", "moving flat", "changing jobs", "glaciers", "canals", "lighthouses"],
        ["over breakfast", "on the tram", "in the queue", "after work"],
    ),
    "zh": (
        "{}{}，{}。",
        ["排队时刷到一个视频，说的是", "地铁上翻了本杂志，写的是", "下班听广播里聊"],
        ["结婚", "邻居的妻子", "换工作", "冰川", "运河", "灯塔"],
        ["还不错", "没什么感觉", "有点啰嗦", "挺新鲜"],
    ),
}


def load(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def each(value):
    return value if isinstance(value, list) else [value]


def like(memory, pattern):
    fields = memory.model_dump(mode="json")
    for name, wanted in pattern.items():
        held = json.dumps(fields[name], ensure_ascii=False).casefold()
        if not any(str(option).casefold() in held for option in each(wanted)):
            return False
    return True


def check_memories(step, memories):
    seen = [(memory.kind, memory.value, memory.text) for memory in memories]
    for pattern in each(step.get("item", [])):
        assert any(like(memory, pattern) for memory in memories), (pattern, seen)
    for pattern in each(step.get("no_item", [])):
        assert not any(like(memory, pattern) for memory in memories), (pattern, seen)
    if "first" in step:
        assert memories and like(memories[0], step["first"]), seen
    if "count" in step:
        assert sum(like(memory, step.get("of", {})) for memory in memories) == step["count"], seen


def check_decisions(step, decisions):
    seen = [(one.outcome, one.reason, one.memory.kind, one.memory.text) for one in decisions]
    accepted = [one.memory for one in decisions if one.outcome == "accepted"]
    kept = [memory for memory in accepted if memory.tier != "session"]
    kinds, outcomes = {memory.kind for memory in kept}, {one.outcome for one in decisions}
    assert all(memory.tier != "shared" for memory in kept), seen
    assert "accepts" not in step or kinds & set(each(step["accepts"])), seen
    assert kinds.isdisjoint(each(step.get("never", []))), seen
    assert "rejects" not in step or outcomes == {"rejected"}, seen
    assert "blocks" not in step or not kept, seen
    assert "holds" not in step or "pending" in outcomes, seen
    check_memories(step, kept)


def when(step, key):
    if key not in step:
        return None
    time = datetime.fromisoformat(str(step[key]))
    return time.replace(tzinfo=time.tzinfo or UTC)


def play(client, steps):
    story = Story(client)
    for number, step in enumerate(steps, 1):
        verb = next(iter(step))
        story.tenant = story.prefix + step.get("tenant", "")
        story.who = {"tenant_id": story.tenant, "user_id": step.get("user", "u1")}
        try:
            getattr(story, verb)(step[verb], step)
        except AssertionError as error:
            raise AssertionError(f"step {number}, {step}: {error}") from None


class Story:
    """Each story has a tenant of its own, and a clock that moves a minute an event."""

    def __init__(self, client):
        self.client, self.prefix = client, uuid.uuid4().hex
        self.clock = datetime(2025, 6, 2, 9, tzinfo=UTC)

    def tick(self, time=None):
        time = time or self.clock + timedelta(minutes=1)
        self.clock = max(self.clock, time)
        return time

    def say(self, text, step):
        fields = {name: step[name] for name in PASSED_ON & set(step)} | self.who
        for _ in range(step.get("repeat", 1)):
            time = self.tick(when(step, "time"))
            receipt = self.client.add(text, session_id=step.get("session"), time=time, **fields)
            check_decisions(step, receipt.decisions)

    def noise(self, count, step):
        template, *choices = CHATTER[step.get("lang", "en")]
        pick = random.Random(count).choice
        lines = [template.format(*map(pick, choices)) for _ in range(count)]
        self.client.publish({"text": line, "time": self.tick(), **self.who} for line in lines)
        self.client.wait()

    def card(self, query, step):
        return self.client.recall(
            query,
            session_id=step.get("session"),
            budget=step.get("budget", 500),
            scope=step.get("scope"),
            context=step.get("context"),
            now=when(step, "now") or self.clock + timedelta(minutes=1),
            as_of=when(step, "as_of"),
            **self.who,
        )

    def recall(self, query, step):
        card = self.card(query, step)
        assert count_tokens(card.text) <= step.get("budget", 500)
        for words in each(step.get("has", [])):
            assert str(words).casefold() in card.text.casefold(), card.text
        for words in each(step.get("lacks", [])):
            assert str(words).casefold() not in card.text.casefold(), card.text
        check_memories(step, card.items)

    def echo(self, query, step):
        self.say(f"{self.card(query, step)}\n\n{query}", step)

    def memories(self, filters, step):
        check_memories(step, self.client.memories(**filters, **self.who))

    def review(self, verdict, step):
        held = self.client.pending(tenant_id=self.tenant)
        assert held, "nothing is pending"
        for memory in held:
            getattr(self.client, verdict)(memory.id, reviewer="reviewer", tenant_id=self.tenant)

    def find(self, target):
        """The id itself, or that of the first active memory that fits a pattern."""
        if not isinstance(target, dict):
            return target
        found = [one.id for one in self.client.memories(**self.who) if like(one, target)]
        assert found, "no memory is like it"
        return found[0]

    def retract(self, target, step):
        self.client.retract(self.find(target), **self.who)

    def correct(self, target, step):
        receipt = self.client.correct(self.find(target), step["value"], **self.who)
        check_decisions(step, receipt.decisions)

    def end_session(self, session_id, step):
        self.client.end_session(session_id, **self.who)

    def erase(self, user_id, step):
        self.client.erase(user_id=user_id, tenant_id=self.tenant)

    def replay(self, _, step):
        before = self.client.digest()
        assert self.client.replay().digest == before
