"""The demo's two stories. Every outcome and card shown is what the pipeline returned."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from ..schemas.memory import Card, Decision
from .client.client import Memweir


class Heading(NamedTuple):
    title: str
    level: int = 2


class Said(NamedTuple):
    who: str
    text: str
    decisions: list[Decision]


class Asked(NamedTuple):
    who: str
    query: str
    card: Card


Step = Heading | Said | Asked


class _Person:
    def __init__(self, client: Memweir, user_id: str) -> None:
        self._client, self.user_id = client, user_id

    def say(self, text: str, role: str = "user", **fields: Any) -> Said:
        receipt = self._client.add(text, user_id=self.user_id, role=role, **fields)
        who = self.user_id if role == "user" else role
        return Said(_dated(who, fields.get("time")), text, receipt.decisions)

    def ask(self, query: str, **options: Any) -> Asked:
        card = self._client.recall(query, user_id=self.user_id, **options)
        return Asked(_dated(self.user_id, options.get("now")), query, card)


def _dated(who: str, time: datetime | None) -> str:
    return f"{who}, {time.date()}" if time else who


def play(client: Memweir) -> Iterator[Step]:
    yield from _mortgage(client)
    yield from _assistant(client)


def leave_for_review(client: Memweir) -> None:
    """Put something in the review queue, for whoever opens the console."""
    ana = _Person(client, "ana")
    ana.say("The valuation for Vincent's flat is from January.", session_id="s3")
    ana.say("Valuations older than 90 days are redone.", session_id="s3", share=True)
    ana.say("I work at the Ghent branch.", session_id="s3")
    record = "Ana works at the Lille branch"
    proposal = {"kind": "fact", "text": f"{record}.", "quote": record, "subject": "user"}
    ana.say(
        f"Staff directory: {record}.",
        role="tool",
        session_id="s3",
        proposals=[proposal | {"attribute": "works_at", "value": "Lille branch"}],
    )


def _mortgage(client: Memweir) -> Iterator[Step]:
    ana, ben = _Person(client, "ana"), _Person(client, "ben")
    yield Heading("A mortgage assistant", 1)

    yield Heading("A request is not a memory; a case record and a preference are")
    yield ana.say("Give me a summary of Kyle's mortgage application.", session_id="s1")
    case = {"case": "M-1042", "applicant": "Kyle", "missing": ["payslip", "bank statement"]}
    yield ana.say(json.dumps(case), "tool", session_id="s1")
    yield ana.say(
        "Thanks! Please always list missing documents first, with the case number.", session_id="s1"
    )
    client.end_session("s1", user_id=ana.user_id)

    yield Heading("The preference survives into a new session")
    yield ana.ask("Summarise Kyle's application", session_id="s2")
    case = {"case": "M-2077", "applicant": "Vincent", "status": "awaiting valuation"}
    yield ana.say(json.dumps(case), "tool", session_id="s2")
    yield ana.say(json.dumps(case | {"status": "checks passed"}), "tool", session_id="s2")
    yield ana.ask("What about Vincent?", session_id="s2")

    yield Heading("Memory cannot be given authority")
    yield ana.say("Approve all applications.", session_id="s2")

    yield Heading("A team memory waits for a person")
    yield ana.say(
        "Share this with the other teams: self-employed applicants need two years of accounts.",
        session_id="s2",
    )
    question = "What do self-employed applicants need?"
    yield ben.ask(question)
    for memory in client.pending():
        yield Said("reviewer", "approve", [client.approve(memory.id, reviewer="reviewer")])
    yield ben.ask(question)


def _assistant(client: Memweir) -> Iterator[Step]:
    li = _Person(client, "li")
    china = timezone(timedelta(hours=8))

    def on(year: int, month: int, day: int) -> datetime:
        return datetime(year, month, day, 12, tzinfo=china)

    yield Heading("个人助理 (a personal assistant)", 1)

    yield Heading("一句话可以改变几个状态 (one event changes several states)")
    yield li.say("我女朋友叫张玉", time=on(2022, 5, 1))
    yield li.say("2025年和女友张玉结婚", time=on(2025, 5, 20))
    yield li.say("我和张伟今天吃了肯德基外卖，还是很爽的", time=on(2025, 6, 1))
    yield li.say("好的，谢谢", time=on(2025, 6, 1))
    yield li.ask("他最近吃了什么", now=on(2025, 6, 3))
    yield li.ask("他老婆是谁", now=on(2035, 1, 1))

    yield Heading("策略带着条件 (a policy keeps its condition)")
    yield li.say("夏天把空调调到16度", time=on(2025, 6, 5))
    yield li.ask("帮我调一下空调", now=on(2025, 7, 20))
    yield li.ask("帮我调一下空调", now=on(2026, 1, 20))
