"""Trains the network that tells what sort of thing a value is."""

import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from memweir.language.facts.attributes import is_relation
from memweir.language.languages import HAN
from memweir.language.model.inputs import Piece
from memweir.language.model.sorts import FIELD, SORT_OF, SORTS

from .examples import Lesson
from .networks import Sorts

LISTS = Path(__file__).parent / "sorts"

_ALIKE = (
    {"name", "place", "employer", "school", "club"}, {"language", "nationality", "subject"},
    {"hobby", "subject"}, {"hobby", "club"}, {"health", "diet"}, {FIELD, "job"},
    {FIELD, "possession"}, {FIELD, "person"}, {FIELD, "abstract"}, {FIELD, "occasion"},
)  # fmt: skip
"""A value of one of these sorts is not surely of none of the others."""
_WORDS = re.compile(rf"[a-z]{{2,}}(?: [a-z]{{2,}})?|[{HAN}]{{2,3}}")
_STRAYS = 6000
_STEPS, _BATCH = 1500, 256

Values = dict[str, set[str]]
"""Each value's sorts."""


def values(lessons: Sequence[Lesson]) -> Values:
    """The lists, the labelled spans, and stray words from sentences that state nothing."""
    found: Values = defaultdict(set)
    for file in sorted(LISTS.glob("*.txt")):
        for words in re.split(r"[|\n]", file.read_text(encoding="utf-8")):
            found[words.strip()].add(file.stem.partition("_")[2])
    for example in (lesson[0] for lesson in lessons if lesson[0].labels == ("fact",)):
        for tag in example.tags or ():
            if tag.tag in SORT_OF and not tag.mark:
                found[tag.words].add(SORT_OF[tag.tag])
            elif tag.tag == "a" and not is_relation(tag.words):
                found[tag.words].add(FIELD)
    plain = (lesson[0].window.text for lesson in lessons if "event" in lesson[0].labels)
    strays = sorted({words for text in plain for words in _WORDS.findall(text)} - found.keys())
    for words in random.Random(0).sample(strays, _STRAYS):
        found[words] = set()
    found.pop("", None)
    # People type names in either case.
    for words, sorts in list(found.items()):
        for variant in (words.lower(), words[0].upper() + words[1:]):
            found[variant] |= sorts
    return dict(found)


def train(network: Sorts, taught: Values, known: Mapping[str, Piece]) -> None:
    def judged(sort: str, own: set[str]) -> bool:
        return sort in own or not any(sort in group and own & group for group in _ALIKE)

    means = torch.from_numpy(np.stack([known[words].mean for words in taught])).float()
    truth = torch.tensor([[float(sort in own) for sort in SORTS] for own in taught.values()])
    weights = torch.tensor([[judged(sort, own) for sort in SORTS] for own in taught.values()])
    # A rare sort counts for more, so that every sort's odds are on one scale.
    rarity = ((weights.sum(0) - truth.sum(0)) / truth.sum(0)).sqrt()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=_STEPS)
    network.train()
    for _ in range(_STEPS):
        rows = torch.randint(len(means), (_BATCH,))
        functional.binary_cross_entropy_with_logits(
            network(means[rows]), truth[rows], weights[rows].float(), pos_weight=rarity
        ).backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    network.eval()
