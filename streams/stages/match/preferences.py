"""The identity of preferences: the same one again, its reversal, or its replacement."""

from collections.abc import Sequence
from typing import NamedTuple

from ....language.facts import attributes, tastes
from ....language.model.vectors import cosine, unpack
from ....language.text.terms import terms
from ....schemas.findings import Candidate, Classification, Match
from ....schemas.ids import derive
from .routines import Earlier

COMPARED = 200
"""How many of the latest preferences a new one is compared with."""
_SAME_WORDS, _SAME_SENSE, _RELATED = 0.75, 0.85, 0.5


class _Wish(NamedTuple):
    candidate: Candidate
    key: str
    gist: frozenset[str]
    """Its terms, less those that only express liking or habit."""
    options: dict[int, frozenset[int]]
    vector: str | None


def _wish(candidate: Candidate, vector: str | None) -> _Wish:
    key = attributes.value_key("", candidate.value or "")
    options = tastes.options(candidate.value or "") or tastes.options(candidate.text)
    return _Wish(candidate, key, tastes.gist(candidate.text), options, vector)


def match_preference(
    candidate: Candidate,
    found: Classification,
    who: str,
    vector: str | None,
    earlier: Sequence[Earlier],
) -> Match:
    """Each preference has a slot of its own, which its repeats and its reversal share."""
    new = _wish(candidate, vector)
    words = frozenset(terms(candidate.text))
    own = [old for old in earlier[-COMPARED:] if old.match.subject_id == who]
    near = [old for old in own if candidate.revises or new.options or old.terms & words]
    olds = [(_wish(old.candidate, old.vector), old.match) for old in reversed(near)]
    slot = next((match.slot for old, match in olds if _same(new, old)), None)
    slot = slot or derive("preference", who, sorted(new.gist) or candidate.text)
    ended = _ended(own)
    ends = [match.slot for old, match in olds if _rivals(new, old, found.act)]
    ends += _displacers(new, olds, ended)
    if candidate.revises and not (candidate.negated and any(m.slot == slot for _, m in olds)):
        open_ = [
            (_relatedness(new, old), m.slot) for old, m in olds if m.slot not in (slot, *ended)
        ]
        best, replaced = max(open_, key=lambda pair: pair[0], default=(0.0, ""))
        ends += [replaced] if best >= _RELATED and not ends else []
    pairs = [(other, other) for other in dict.fromkeys(ends) if other != slot]
    return Match(slot=slot, value=slot, subject_id=who, ends=pairs)


def tastes_ended_by(
    fact: Candidate, match: Match, earlier: Sequence[Earlier]
) -> list[tuple[str, str]]:
    """A hobby taken up ends a dislike of it, and one given up ends the liking."""
    if fact.attribute != "hobby" or not fact.value:
        return []
    key = attributes.value_key("", fact.value)
    return [
        (old.match.slot, old.match.value)
        for old in earlier[-COMPARED:]
        if old.match.subject_id == match.subject_id
        and old.candidate.negated != fact.negated
        and attributes.alike(attributes.value_key("", old.candidate.value or ""), key)
    ]


def _ended(claims: Sequence[Earlier]) -> set[str]:
    ended: set[str] = set()
    for claim in claims:
        ended.discard(claim.match.slot)
        ended.update(slot for slot, _ in claim.match.ends)
    return ended


def _displacers(new: _Wish, olds: Sequence[tuple[_Wish, Match]], ended: set[str]) -> list[str]:
    """Going back to an earlier choice on a topic ends the wish that had replaced it."""
    choice = new.candidate.attribute, new.key, False
    resumed = {
        match.slot
        for old, match in olds
        if match.slot in ended
        and (old.candidate.attribute, old.key, old.candidate.negated) == choice
    }
    if new.candidate.negated or not (new.key and new.candidate.attribute):
        return []
    return [match.slot for _, match in olds if any(slot in resumed for slot, _ in match.ends)]


def _closeness(one: _Wish, other: _Wish) -> float:
    return cosine(unpack(one.vector), unpack(other.vector)) if one.vector and other.vector else 0.0


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(1, len(one | other))


def _same(new: _Wish, old: _Wish) -> bool:
    """About the same thing, on either side. When in doubt they are two, and both are kept."""
    if any(old.options.get(choice, sides) != sides for choice, sides in new.options.items()):
        return False
    if new.candidate.negated != old.candidate.negated:
        # "I hate coffee after six" qualifies a love of coffee; it does not reverse it.
        qualifies = len(new.gist - old.gist) > 1 and not new.candidate.revises
        return attributes.alike(new.key, old.key) and not qualifies
    if new.gist == old.gist:
        return tastes.forbids(new.candidate.text) == tastes.forbids(old.candidate.text)
    alike = bool(new.key) and new.key == old.key and new.gist <= old.gist
    return alike and (
        _overlap(new.gist, old.gist) >= _SAME_WORDS or _closeness(new, old) >= _SAME_SENSE
    )


def _rivals(new: _Wish, old: _Wish, act: str) -> bool:
    """Whether the two cannot both be followed, though the new one does not say so."""
    one, other = new.candidate, old.candidate
    if new.gist == old.gist:
        return True
    if one.negated or other.negated:
        return False
    frames = [
        wish.gist - tastes.gist(wish.candidate.value or "") - tastes.OPTION_TERMS
        for wish in (new, old)
    ]
    same_frame = not all(frames) or _overlap(*frames) >= 0.5
    opposed = any(old.options.get(choice, sides) != sides for choice, sides in new.options.items())
    if opposed and (act != "preference" or tastes.ranks(one.text) or one.revises):
        general = tastes.is_general(other.text) and (one.revises or tastes.is_general(one.text))
        return same_frame or general or (one.revises and _closeness(new, old) >= 0.3)
    same_topic = bool(one.attribute) and one.attribute == other.attribute and new.key != old.key
    return same_topic and same_frame and act == "preference" and tastes.ranks(one.text)


def _relatedness(new: _Wish, old: _Wish) -> float:
    """How likely a wish that says "instead" is to mean this one."""
    topics = [
        (one.candidate.attribute or "", other.gist) for one, other in ((new, old), (old, new))
    ]
    on_topic = any(gist.intersection(terms(topic)) for topic, gist in topics)
    names_it = bool(old.key) and old.key != new.key and old.key in new.candidate.text.casefold()
    return (
        _closeness(new, old)
        + 0.3 * on_topic
        + 0.5 * names_it
        + 0.3 * _overlap(new.gist, old.gist)
        - 0.1
    )
