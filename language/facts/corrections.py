"""What a correction corrects: a value, the time of a plan, or the members of a list."""

from collections import defaultdict
from collections.abc import Sequence

from ...schemas.findings import Candidate, Clause
from ..extract.acts import span_of
from ..extract.contract import Turn
from ..text import grammar
from ..time.words import with_time
from . import attributes
from .references import speaker_of

_SLOT = ("kind", "subject", "subject_of", "attribute", "negated")
_MAY_REVISE = 0.2

Lists = dict[tuple[str | None, str], dict[str, Candidate]]


def corrected(correction: Candidate, wrong: str | None, turns: Sequence[Turn]) -> list[Candidate]:
    """The speaker's last claim with the new value, if it is one that this value could replace."""
    speaker, own = speaker_of(turns[0].event), _own(turns)
    for turn in own if turns[0].event.role == "user" else ():
        for old in reversed(turn.candidates):
            if found := _moved(correction, old, turn, turns[0]):
                return found
    return _revalued(correction, wrong, own, speaker)


def has_moved(episode: Candidate, found: Sequence[Candidate]) -> bool:
    """Whether these words have become a plan at its new time, and so are no episode besides."""
    moved = (one for one in found if one.lapses == "plan" and one.text != episode.text)
    return not episode.acts and any(
        one.kind == "episode" and one.span == episode.span for one in moved
    )


def _moved(correction: Candidate, old: Candidate, turn: Turn, present: Turn) -> list[Candidate]:
    """A plan at its corrected time, and the act that calls off the old one."""
    now, lenders = present.event.time, [] if turn is present else [turn.event.id or ""]
    # Each fact comes with its words as an episode, and they move together.
    twins = [one for one in turn.candidates if one.span == old.span and not one.acts]
    twins = [one for one in twins if one.kind in ("episode", "fact") and one.plausible]
    ahead = now and (old.lapses == "plan" or (old.valid_from or now) > now)
    if not (now and ahead and (text := with_time(old.text, correction.value or ""))):
        return []
    dated, base = span_of("plan", text, now), correction.having(text=text, draws_on=lenders)
    plain = {"kind": "episode", "value": None, "verified": None, "revises": False}
    found = [base.having(**plain, **dated)]
    for fact in (one for one in twins if one.kind == "fact" and one.value):
        value = with_time(fact.value or "", correction.value or "")
        kept = {name: getattr(fact, name) for name in _SLOT} | dated | {"valid_from": None}
        found += [base.having(value=value, **kept)] if value else []
    return [*found, base.having(**plain, acts="cancel", about=old.text, text=correction.text)]


def _revalued(
    correction: Candidate, wrong: str | None, own: Sequence[Turn], speaker: str
) -> list[Candidate]:
    value = correction.value or ""
    claims = [
        one
        for turn in own
        for one in reversed(turn.candidates)
        if one.kind in ("fact", "preference")
        and one.value
        and one.attribute != "marital_status"
        and correction.attribute in (None, one.attribute)
        and one.plausible
    ]
    named = [one for one in claims if wrong and wrong.casefold() in (one.value or "").casefold()]
    alike = [one for one in claims if with_time(one.value or "", value)]
    alike += [one for one in claims if _numeric(one.value or "") == _numeric(value)]
    if (old := next(iter(named + alike), None)) is None:
        return []
    # Only the slot's name carries over: a record holds the words of one event.
    owner = None if old.subject == speaker else old.subject
    text = old.attribute and attributes.labelled(old.attribute, value, owner, like=old.text)
    kept = {name: getattr(old, name) for name in _SLOT}
    new = correction.having(**kept, text=text or correction.text)
    if not (named and old.kind == "fact" and attributes.holds_many(old.attribute or "")):
        return [new]
    # In "German, not Dutch" the member that goes need not be the last.
    lender = next(turn for turn in own if old in turn.candidates)
    return [new.having(revises=False), _ending(old, lender, new)]


def _own(turns: Sequence[Turn]) -> list[Turn]:
    """This message, as far as it is read, and the speaker's last."""
    return [turn for turn in turns if speaker_of(turn.event) == speaker_of(turns[0].event)][:2]


def _ending(old: Candidate, lender: Turn, new: Candidate) -> Candidate:
    sure = min(new.confidence, 1.0 if new.verified is None else new.verified)
    where = {"span": new.span, "clauses": new.clauses, "draws_on": [lender.event.id or ""]}
    named = {"about": old.value, "attribute": old.attribute, "negated": True}
    act = Candidate(kind="episode", text=new.text, confidence=sure, acts="over")
    return act.having(**where, **named)


def relisted(turns: Sequence[Turn], clauses: Sequence[Clause]) -> list[Candidate]:
    """The message's claims. A list that it puts right ends the members that it leaves out."""
    present, found = turns[0], list(turns[0].candidates)
    for name, members in _lists(present).items() if present.event.role == "user" else ():
        first = next(iter(members.values()))
        scores = clauses[first.clauses[0]].scores if first.clauses else {}
        revises = scores.get("revises", 0) + scores.get("correction", 0) >= _MAY_REVISE
        if not (revises or grammar.NEW_VALUE.search(present.event.text or "")):
            continue
        for turn in (one for one in turns[1:] if one.event.role == "user"):
            if members.keys() & (old := _lists(turn).get(name, {})).keys():
                found = [c.having(revises=False) if c in members.values() else c for c in found]
                found += [_ending(c, turn, first) for key, c in old.items() if key not in members]
                break
    return found


def _lists(turn: Turn) -> Lists:
    found: Lists = defaultdict(dict)
    for one in turn.candidates:
        stated = one.kind == "fact" and one.plausible and not (one.negated or one.data)
        if stated and one.value and attributes.holds_many(name := one.attribute or ""):
            found[one.subject, name][attributes.value_key(name, one.value)] = one
    return {name: members for name, members in found.items() if len(members) > 1}


def _numeric(value: str) -> bool:
    return any(character.isnumeric() for character in value)
