"""What time and speaker say about each claim, whatever its words."""

import numpy as np

from .eligibility import DAY, Clock, Eligible
from .index import EPISODE, FACT, Floats, Mask
from .question import Question
from .view import View

# What each adds to a score, on the scale of a cosine. They put the relevant in order, no more.
SPEAKER, DATED, OPENING, FRESH, ANOTHER_TIME = 0.45, 0.2, 0.1, 0.2, 0.3


def in_period(
    view: View, question: Question, eligible: Eligible, fit: Floats, answers: Mask
) -> Floats | float:
    """1 within the period asked about, and less with distance. People tell of things later.

    `fit` is how well each claim matches otherwise, and `answers` are the graph's.
    """
    if (period := question.period) is None:
        return 0.0
    claims = view.index.claims
    first, last = period.start.timestamp(), period.end.timestamp()
    start, said = claims["start"], claims["said"]
    within = (start >= first) & (start < last)
    if question.only_time and (within & eligible.holds).any():
        return 1.0 * within
    if question.seeks_advice and not question.past_tense:
        # "A recipe for Sunday" is not about all that was said near that day.
        return within * np.clip(3 * fit - 0.6, 0, 1)
    began = np.maximum(first - start, start - last)
    told = np.maximum(3 * (first - said), said - last) + DAY
    near = np.exp(-np.clip(np.minimum(began, told) / (5 * DAY), 0, 20))
    held = answers & (start < last) & (claims["end"] > first)
    # A time alone finds nothing unless it is most of the question: "What happened yesterday?"
    return np.maximum(near * (1.0 if question.only_time else np.clip(3 * fit, 0, 1)), held)


def freshness(question: Question) -> float:
    """Of one's own doings the latest is usually meant. Of someone's story, any part may be."""
    return FRESH * (1.5 if question.lately else 0.25 if question.speakers else 1)


def priors(view: View, question: Question, clock: Clock, over: Mask) -> Floats:
    """`over` are the ended facts that the graph led to."""
    index, moment = view.index, clock.moment.timestamp()
    claims, turn = index.claims, index.claims["turn"]
    # People open a conversation with their news.
    prior = (OPENING / (1 + index.turns["place"]))[turn]
    for name in question.speakers:
        prior[claims["speaker"] == view.speakers.get(name, -1)] += SPEAKER
    if question.when:
        dated = np.zeros(index.turns.size, np.bool_)
        dated[turn[claims["dated"]]] = True
        prior[dated[turn]] += DATED
    if question.period:
        return prior
    start, kind = claims["start"], claims["kind"]
    ages = (moment - start).astype(np.float32) * (kind == EPISODE)
    fresh = np.exp2(np.clip(ages / (-DAY * clock.half_life_days), -20, 0))
    prior += freshness(question) * fresh
    prior[(kind == FACT) & (start > moment) & (start > claims["said"])] -= ANOTHER_TIME
    if question.earlier:
        prior[over] += ANOTHER_TIME
    return prior
