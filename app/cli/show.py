"""Records as text for a terminal."""

import json
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .common import one_line, table

if TYPE_CHECKING:
    from ...schemas.memory import Decision, Memory
    from ...schemas.reports import ClaimTrace, Rejudged, Reread, Trace


def gist(memory: "Memory") -> str:
    """A memory's words, with the structure that was read from them, and its scope."""
    scope = " ".join(f"{key}={value}" for key, value in memory.scope.items())
    return f"{_structured(memory)}  [{one_line(scope)}]" if scope else _structured(memory)


def _structured(memory: "Memory") -> str:
    if memory.kind == "fact" and memory.attribute:
        value = f"{'not ' * memory.negated}{memory.value or 'any'}"
        return one_line(f"{memory.text}  [{memory.subject}: {memory.attribute} = {value}]")
    if memory.condition and memory.condition not in memory.text:
        return one_line(f"{memory.text}  [if {memory.condition}]")
    return one_line(memory.text)


def decisions(decided: Sequence["Decision"], ids: bool = True) -> str:
    lines: list[str] = []
    for decision in decided:
        memory = decision.memory
        kind = memory.kind if memory.tier == "long_term" else f"{memory.tier} {memory.kind}"
        what = decision.reason if decision.outcome == "rejected" else f"{kind}, {decision.reason}"
        named = f"{memory.id}  " if ids else ""
        lines.append(f"{named}{decision.outcome} ({what}): {gist(memory)}")
    return "\n".join(lines)


def memories(found: Sequence["Memory"], users: bool = False) -> str:
    if not found:
        return ""
    header = ["id", "kind", "tier", *(("user", "reason") if users else ("status", "since")), "text"]
    rows = [
        [
            memory.id,
            memory.kind,
            memory.tier,
            memory.user_id if users else memory.status,
            memory.reason if users else memory.valid_from and memory.valid_from.date(),
            gist(memory),
        ]
        for memory in found
    ]
    return table(header, rows)


def _finding(finding: dict[str, Any]) -> str:
    shown = {name: value for name, value in finding.items() if value not in (None, [], {})}
    return "  ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in shown.items())


def _claim(claim: "ClaimTrace") -> list[str]:
    lines = [f"  candidate: {one_line(claim.text)}"]
    if claim.replaced:
        lines.append(f"    replaced  since {claim.extractor} read it, the event was read again")
    for stage in ("extract", "classify", "match", "evidence"):
        lines.append(f"    {stage:9} {_finding(getattr(claim, stage))}")
    if decision := claim.decide:
        lines.append(f"    decide    {decision.outcome}, {decision.reason}: {decision.detail}")
        lines.append(f"    route     memory {decision.memory.id}, policy {decision.policy_version}")
    else:
        lines.append("    decide    not an episode, because another kind took its words")
    return lines


def trace(traced: "Trace") -> str:
    lines: list[str] = []
    if memory := traced.memory:
        lines += [f"memory {memory.id}: {memory.status} {memory.kind}: {gist(memory)}", ""]
    lines += [f"replaced {old.id}: {gist(old)}" for old in traced.replaced]
    for step in traced.events:
        event = step.event
        lines.append(f"event {event.id}, from {event.role} at {event.time}")
        lines.append(f"  intake:    {one_line(event.text or event.action or event.signals)}")
        lines += [f"  note:      {step.note}"] if step.note else []
        lines += [line for claim in step.claims for line in _claim(claim)]
        lines.append("")
    lines += [f"dead letter {letter.id}: {letter.detail}" for letter in traced.dead_letters]
    rows = [
        [f"{c.recorded_at:%Y-%m-%d %H:%M:%S}", c.memory_id, c.cause, c.status, c.reason, c.reviewer]
        for c in traced.changes
    ]
    if rows:
        lines.append(table(["recorded", "memory", "by", "status", "reason", "reviewer"], rows))
    return "\n".join(lines).rstrip()


def rejudged(report: "Rejudged") -> str:
    verb = "changed" if report.applied else "would change"
    whose = f" in tenant {report.tenant_id}" if report.tenant_id else ""
    count = f"{report.changed} of {report.claims} claims{whose}"
    lines = [f"Policy {report.policy_version} {verb} {count}."]
    for change in report.differences:
        was = f"{change.was} ({change.was_reason})" if change.was_reason else change.was
        move = f"{was} -> {change.becomes} ({change.reason})"
        lines.append(f"\n{change.count:6}  {change.kind}: {move}")
        for example in change.examples:
            words = textwrap.shorten(example.text, 100) if " " in example.text else example.text
            lines.append(f"        {example.user_id}: {words[:100]}")
    verdicts = report.verdicts
    lines.append(
        f"\nOf {sum(verdicts.values())} verdicts by people, it agrees with {verdicts['agreed']}, "
        f"goes against {verdicts['reversed']} and would hold {verdicts['held']}. They all stand."
    )
    if not report.applied:
        lines.append("Nothing was changed. Add --apply to append the differences.")
    return "\n".join(lines)


def reread(report: "Reread") -> str:
    if not (report.events or report.failed):
        return f"Every stored event was read by today's weights, {report.weights}."
    verb = "changed" if report.applied else "would change"
    lines = [
        f"Read {report.events} events with {report.weights}: {report.changed} memories {verb}."
    ]
    for change in report.differences:
        was = f"{change.was} ({change.was_reason})" if change.was_reason else change.was
        move = f"{was} -> {change.becomes} ({change.reason})"
        lines.append(f"\n{change.count:6}  {change.kind}: {move}")
        for one in change.examples:
            if memory := one.memory:
                lines.append(f"        {one.user_id}: {gist(memory.having(text=one.text[:100]))}")
    if report.failed:
        where = " `memweir dead-letters list` says why." if report.applied else ""
        lines.append(f"\n{report.failed} events could not be read, and stay as they were.{where}")
    if not report.applied:
        lines.append("\nNothing was changed. Add --apply to append the differences.")
    return "\n".join(lines)
