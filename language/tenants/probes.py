"""Turn each category's example sentences into a probe, once, when its policy is set.

A probe is the linear discriminant between the examples and everyday sentences. It discounts what
all sentences share, such as speaking of oneself, which nearness to an example would not.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...schemas.errors import InvalidInputError
from ...schemas.tenant import Category, Probe
from ..languages import LANGUAGES
from ..model import vectors
from ..model.encoder import Floats

THRESHOLD = 0.45
_BUILT_IN_THRESHOLDS = {"health": 0.62, "finances": 0.66}
"""Their examples are many and varied, so their average lies nearer to everything else."""
_ALIKE = 0.6
"""An everyday sentence this near to one of a tenant's examples may be of its category."""
_SHRINKAGE = 0.2
_UNLIKE_WEIGHT = 20


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _built_in(name: str) -> list[str]:
    return [line for one in LANGUAGES for line in _lines(one.categories.EXAMPLES.get(name, ""))]


def fitted(
    categories: Mapping[str, Category], embed: Callable[[Sequence[str]], Floats]
) -> dict[str, Probe]:
    """A probe for each category that has examples. With none, the encoder is not called."""
    wanted = {name: one for name, one in categories.items() if one.examples or _built_in(name)}
    if not wanted:
        return {}
    everyday = [line for one in LANGUAGES for line in _lines(one.categories.ORDINARY)]
    texts = [*everyday, *(line for name in _BUILT_IN_THRESHOLDS for line in _built_in(name))]
    texts += [line for one in wanted.values() for line in (*one.examples, *one.unlike)]
    known = dict(zip(texts, embed(texts), strict=True))
    return {name: _probe(name, one, everyday, known) for name, one in wanted.items()}


def _probe(
    name: str, category: Category, everyday: Sequence[str], known: Mapping[str, Floats]
) -> Probe:
    def stacked(texts: Sequence[str]) -> Floats:
        return np.array([known[text] for text in texts], dtype=np.float32)

    examples = stacked([*_built_in(name), *category.examples])
    others = stacked(everyday)
    if category.examples:
        others = others[(others @ stacked(category.examples).T).max(axis=1) < _ALIKE]
    if name in _BUILT_IN_THRESHOLDS:
        rivals = [line for one in _BUILT_IN_THRESHOLDS if one != name for line in _built_in(one)]
        others = np.vstack([others, stacked(rivals)])
    if category.unlike:
        others = np.vstack([others, stacked(category.unlike * _UNLIKE_WEIGHT)])
    centre = others.mean(axis=0, dtype=np.float64)
    spread = np.cov(others, rowvar=False) + np.eye(len(centre)) * _SHRINKAGE / len(examples)
    direction = np.linalg.solve(spread, examples.mean(axis=0) - centre)
    direction /= np.linalg.norm(direction)
    low, high = centre @ direction, examples.mean(axis=0) @ direction
    threshold = category.threshold or _BUILT_IN_THRESHOLDS.get(name, THRESHOLD)
    cosine = round(float(low + threshold * (high - low)), 3)
    for text in category.unlike:
        if known[text] @ direction >= cosine:
            raise InvalidInputError(
                f"categories.{name}.unlike: {text!r} cannot be told from the examples. Leave it "
                "out, raise the threshold, or describe the category by words."
            )
    return Probe(vector=vectors.pack(direction), cosine=cosine)
