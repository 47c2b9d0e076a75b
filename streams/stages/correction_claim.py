"""Turn the reading of a correction into its one claim.

A person has said what kind of memory the words are, so the reader only scores them for the
guardrail, and the verifier is not asked.
"""

import re
from collections.abc import Sequence

from ...language.extract import proposals
from ...language.facts.references import speaker_of
from ...language.text import grammar, projects
from ...schemas.event import Event
from ...schemas.findings import Candidate, Extraction

_LABEL = re.compile(r"[^:：]*[:：] ?")


def as_correction(read: Extraction, event: Event, lent: Sequence[Candidate]) -> Extraction:
    """`lent` are the claims of the event that `subject_from` names, if it is still held."""
    assert event.corrects is not None
    fix, text = event.corrects, event.text or ""
    # The reader's own claim of this kind has the fields that matching goes by.
    own = (one for one in read.candidates if (one.kind, one.proposer) == (fix.kind, "local"))
    base = next(own, Candidate(kind=fix.kind, text=text))
    if fix.kind == "fact":
        base = Candidate(kind="fact", text=text, subject=speaker_of(event), past=fix.past)
    claim = base.having(
        text=text,
        span=(0, len(text)),
        clauses=list(range(len(read.clauses))),
        wording=None,
        vector=0 if read.vectors and base.vector is None else base.vector,
        confidence=1.0,
        verified=None,
        revises=False,
        draws_on=[],
        valid_from=base.valid_from or fix.valid_from,
        valid_to=base.valid_to or fix.valid_to,
    )
    if fix.kind == "fact" and fix.attribute:
        claim = claim.having(attribute=fix.attribute, value=_LABEL.sub("", text, count=1))
    if fix.subject_from:
        event_id, claim_id = fix.subject_from
        source = next((one for one in lent if one.id == claim_id or event_id in one.draws_on), None)
        if source is None:
            return read.having(candidates=[])  # Whom or what it was about has been erased.
        claim = _about(claim, source, speaker_of(event)).having(draws_on=[event_id])
    return read.having(candidates=[proposals.completed(claim, event, is_routine=False)])


def _about(fact: Candidate, source: Candidate, speaker: str) -> Candidate:
    """The fact with the subject and the project of the claim that it corrects."""
    text, name, words = fact.text, source.subject, grammar.language_of(fact.text)
    if source.subject_of not in (None, speaker):
        name = words.OWNED.format(owner=source.subject_of, thing=name)
    if name != speaker:
        text = f"{name} {text}"
    if project := projects.named_in(source.text, of_fact=True):
        text = words.IN_PROJECT.format(project=project, words=text)
    return fact.having(subject=source.subject, subject_of=source.subject_of, text=text)
