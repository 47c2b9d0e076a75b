"""The training loop that both networks share. It saves as it goes, and resumes."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

T = TypeVar("T")

_THREADS = torch.get_num_threads()
_ROWS_A_BATCH = 1280
_SAVE_EVERY = 120
_EXAMPLES_A_BATCH = 40
_RATE, _NEW_RATE, _TABLE_RATE = 2e-4, 6e-4, 5e-3
"""For the encoder's layers, for new layers, and for the small tables that mark rows."""
_WARM_UP = 60
_BLANKED = 0.03
_HARD, _LEAST_CHANCE = 0.7, 0.1


class Run(NamedTuple):
    checkpoint: Path
    steps: int
    pace: float


def padded(arrays: Sequence[np.ndarray], fill: int = 0) -> Tensor:
    longest = max(1, *map(len, arrays))
    table = np.full((len(arrays), longest, *arrays[0].shape[1:]), fill, dtype=arrays[0].dtype)
    for row, array in zip(table, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(table)


def blanked(rows: Tensor) -> Tensor:
    """Hide the spelling of a few tokens, so that no single word is relied on."""
    rows = rows.float()
    rows[..., : rows.shape[2] // 2] *= torch.rand(*rows.shape[:2], 1) > _BLANKED
    return rows


@dataclass
class Notes:
    """What is learned about the data on the way. It is saved with the weights."""

    losses: dict[int, float] = field(default_factory=dict)
    """Each lesson's recent loss, by `name_of`."""
    proposed: set[Any] = field(default_factory=set)


def name_of(lesson: Sequence[object]) -> int:
    return crc32(repr(lesson[0]).encode())


def _batches(
    lessons: Sequence[tuple[int, Sequence[T]]], size: Callable[[T], int], notes: Notes, seed: int
) -> Iterator[list[tuple[T, int, float]]]:
    """Examples of about one size, each with its lesson's name and its weight, without end.

    A lesson that is already learned is drawn seldom, and then weighs more.
    """
    draw = random.Random(seed)
    while True:
        drawn = []
        for name, lesson in lessons:
            chance = min(1.0, max(_LEAST_CHANCE, notes.losses.get(name, _HARD) / _HARD))
            drawn += [(draw.choice(lesson), name, chance**-0.5)] * (draw.random() < chance)
        groups, longest = [[]], 0
        for one in sorted(drawn, key=lambda one: size(one[0]) * draw.uniform(0.9, 1.1)):
            longest = max(longest, size(one[0]))
            if longest * (len(groups[-1]) + 1) > _ROWS_A_BATCH:
                groups, longest = [*groups, []], size(one[0])
            groups[-1].append(one)
        draw.shuffle(groups)
        print(f"A pass over {len(drawn)} of {len(lessons)} lessons", flush=True)
        yield from filter(None, groups)


def fit(
    network: nn.Module,
    lessons: Sequence[Sequence[T]],
    size: Callable[[T], int],
    losses_of: Callable[[list[T]], Tensor],
    run: Run,
    notes: Notes,
) -> None:
    def rate(name: str) -> float:
        if name.split(".")[-2] in ("kinds", "pointers", "shapes"):
            return _TABLE_RATE
        return _RATE if ".layers." in name or ".norm." in name else _NEW_RATE

    groups = [
        {"params": [p for n, p in network.named_parameters() if rate(n) == r], "lr": r * run.pace}
        for r in (_RATE, _NEW_RATE, _TABLE_RATE)
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP, 1, 1.5 * (1 - step / run.steps))
    )
    parts = {"network": network, "optimizer": optimizer, "schedule": schedule}
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint, weights_only=False)
        vars(notes).update(saved["notes"])
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    # Loading the encoder leaves the process with one thread.
    torch.set_num_threads(_THREADS)
    network.train()
    named = [(name_of(lesson), lesson) for lesson in lessons]
    batches = _batches(named, size, notes, len(lessons) + schedule.last_epoch)
    recent, due = [], time.monotonic() + _SAVE_EVERY
    for step in range(schedule.last_epoch, run.steps):
        examples, names, weights = zip(*next(batches), strict=True)
        with torch.autocast("cpu", torch.bfloat16):
            losses = losses_of(list(examples))
        (losses @ torch.tensor(weights) / _EXAMPLES_A_BATCH).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 4.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        for name, loss in zip(names, losses.tolist(), strict=True):
            notes.losses[name] = max(loss, notes.losses.get(name, 0) / 2)
            recent.append(loss)
        if time.monotonic() > due or step + 1 == run.steps:
            print(f"Step {step + 1} of {run.steps}: loss {np.mean(recent):.3f}", flush=True)
            state = {name: part.state_dict() for name, part in parts.items()}
            partial = run.checkpoint.with_suffix(".partial")
            torch.save(state | {"notes": vars(notes)}, partial)
            partial.replace(run.checkpoint)
            recent, due = [], time.monotonic() + _SAVE_EVERY
    network.eval()
