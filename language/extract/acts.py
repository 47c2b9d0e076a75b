"""What the reader's flags add to a sentence: an act on earlier claims, or an end to its own."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ...schemas.findings import Candidate
from ..facts import attributes, facts
from ..facts.denials import is_partial
from ..facts.statements import statements
from ..model.labels import ATTRIBUTES
from ..model.window import Window
from ..text import grammar
from ..time import dates
from .asking import Asking, Sentence, answers, together

ACTS = ("forget", "private", "cancel", "over")
PASSES_WITHIN = timedelta(days=14)
"""How long a passing state is taken to last when its words give no end."""

_SUGGESTED, _MAY_REMIND, _FLAGGED = 0.2, 0.3, 0.5
_MOST_GAPS = 4
_NOT_NEWS = ("smalltalk", "request", "question", "instruction", "temporary")
_MAY_LAPSE = ("health", "medication", "located_in", "deadline")


def proposed(sentence: Sentence) -> Asking[list[Candidate]]:
    """One act for each thing that the sentence points at, or one that points at nothing."""
    chances = {act: sentence.own(act) for act in ACTS}
    pointers = [tag for tag in sentence.scored.tags if tag.mark or tag.tag == "about"]
    if pointers and all(is_partial(sentence.text, tag[:2]) for tag in pointers):
        chances["over"] = 0.0
    found: list[Candidate] = []
    for rivals in (ACTS[:2], ACTS[2:]):
        act = max(rivals, key=chances.__getitem__)
        if chances[act] < _SUGGESTED:
            continue
        # The two of a pair are near in meaning, so the reader may split its belief between them.
        chance = round(sentence.own(*rivals), 3)
        base = Candidate(
            kind="episode", text=sentence.text, span=sentence.span, confidence=chance, acts=act
        )
        if act == "private":
            found.append(base.having(about=(yield from _confided(sentence))))
        else:
            pointing = _pointing(base, sentence)
            found += (yield from together([_verified(one, sentence) for one in pointing])) or [base]
    return found


def _verified(act: Candidate, sentence: Sentence) -> Asking[Candidate]:
    """To say that an attribute's value is over is to claim a fact, so the verifier judges it."""
    if act.acts != "over" or act.attribute not in ATTRIBUTES:
        return act
    for one in statements(sentence.text, sentence.scored.tags):
        if one.value.mark and one.value.words == act.about:
            score = yield from facts.verify(sentence, one)
            return act.having(verified=score, subject=one.subject and one.subject.name)
    return act.having(verified=0.0)


def _pointing(act: Candidate, sentence: Sentence) -> list[Candidate]:
    """A value that no longer holds points too, and the act then has its attribute."""
    tags = [tag for tag in sentence.scored.tags if tag.start >= 0]
    named = {tag.words: act.having(about=tag.words) for tag in tags if tag.tag == "about"}
    gone = [tag for tag in tags if tag.mark == "-" and tag.tag not in ("lives_in", "s")]
    # Beside a value, an attribute's name does not mean all of its values.
    gone = [tag for tag in gone if tag.tag != "a"] or gone
    denied = {
        tag.words: act.having(about=tag.words, attribute=tag.tag, negated=tag.tag != "a")
        for tag in gone
    }
    return list((named or denied).values())


def _confided(sentence: Sentence) -> Asking[str | None]:
    """What stands beside "don't remember this" in its sentence, if that is more than courtesy."""
    text = sentence.text
    gaps = [gap.span() for one in (grammar.GAP, grammar.COLON) for gap in one.finditer(text)]
    gaps = sorted(gaps)[:_MOST_GAPS]
    parts = [*(text[end:] for _, end in gaps), *(text[:start] for start, _ in gaps[:1])]
    parts = [part for part in parts if part.strip()]
    scored = yield from answers([Window(part) for part in parts])
    told = (
        part
        for part, one in zip(parts, scored, strict=True)
        if max(one.score("private", "forget"), one.score(*_NOT_NEWS)) < _FLAGGED
    )
    return next(told, None)


def lapsing(
    sentence: Sentence, claims: Sequence[Candidate], now: datetime
) -> Asking[list[Candidate]]:
    """The sentence's claims, each with its end if it is a plan or a passing state."""
    flag = max(("plan", "passing"), key=sentence.own)
    # A reminder that is missed is refused as a one-off request, so less is asked of it.
    reminds = flag == "plan" and sentence.scored.label == "request"
    if sentence.own(flag) < (_MAY_REMIND if reminds else _FLAGGED):
        return list(claims)
    # In "I have asthma and a cold" the flag is one part's, so each part is asked.
    texts = list(dict.fromkeys(one.text for one in claims if one.kind == "fact"))
    texts = texts if len(texts) > 1 else []
    scored = yield from answers([Window(text) for text in texts])
    lasting = {text for text, one in zip(texts, scored, strict=True) if one.score(flag) < _FLAGGED}
    words = sentence.text
    for tag in sentence.scored.tags if sentence.own("cancel") >= _FLAGGED else ():
        words = words.replace(tag.words, " ") if tag.tag == "about" else words  # The old date.
    dated = span_of(flag, words, now)
    return [
        one.having(**dated if one.kind == "episode" else dated | {"valid_from": None})
        if _may_lapse(one, flag) and one.text not in lasting
        else one
        for one in claims
    ]


def span_of(flag: str, words: str, now: datetime) -> dict[str, object]:
    """A plan begins at the time that it names, and lasts to the end of that day at least."""
    period = dates.resolve(words, now, prefer="future" if flag == "plan" else None)
    if flag == "passing" and period and period.end <= now and grammar.UNTIL.search(words):
        period = dates.resolve(words, now, prefer="future")
    if period is None or period.end.date() < now.date():
        return {"lapses": flag, "valid_to": now + PASSES_WITHIN if flag == "passing" else None}
    midnight = period.start.replace(hour=0, minute=0, second=0, microsecond=0)
    end = max(period.end, midnight + timedelta(days=1))
    if flag == "plan":
        # On a Monday, some people's "next Friday" is 11 days off. A reminder must not go early.
        if grammar.NEXT_WEEKDAY.search(words) and now.weekday() < period.start.weekday():
            end += timedelta(weeks=period.start - now < timedelta(weeks=1))
        return {"lapses": flag, "valid_from": max(period.start, now), "valid_to": end}
    # "I have a cold today" says when it holds, and not when it will be over.
    ends_then = grammar.UNTIL.search(words) or end - now > timedelta(days=1)
    return {"lapses": flag, "valid_to": end if ends_then else now + PASSES_WITHIN / 2}


def _may_lapse(claim: Candidate, flag: str) -> bool:
    if claim.kind != "fact":
        return claim.kind == "episode" and not claim.acts
    name = claim.attribute or ""
    own_kind = attributes.family(name) in (_MAY_LAPSE[:3] if flag == "passing" else _MAY_LAPSE[3:])
    return not (claim.negated or claim.past) and (own_kind or not attributes.is_known(name))
