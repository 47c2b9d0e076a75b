"""How many sentences of each category are caught, and how many real messages are flagged.

    python -m benchmarks.categories --pool DIR

DIR holds the corpora that `training/pool.py` reads. The thresholds were set on their even
conversations, and this samples the odd ones.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from memweir import Memweir
from training.pool import SOURCES

BUILT_IN = ("health", "finances", "government_ids", "contact_details")
DESCRIBED = {
    "religion": [
        "I am a practising Catholic.",
        "We go to the mosque every Friday.",
        "I don't believe in God.",
        "I converted to Buddhism.",
    ],
    "legal_trouble": [
        "I was convicted of fraud in 2015.",
        "My son was arrested last week.",
        "I am being sued by my landlord.",
    ],
    "politics": ["我一直投票给工党。", "我是共产党员。", "我支持保守派的候选人。"],
}
LONGEST = 300


def labelled() -> list[tuple[str, str]]:
    found, name = [], ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            name = line.strip("[]")
        elif name:
            found.append((name, line))
    return found


def sampled(pool: Path, each: int, half: int) -> list[tuple[str, str]]:
    found = []
    for name, read in SOURCES.items():
        said = (text for chat in list(read(pool))[half::2] for _, text in chat)
        texts = sorted({text for text in said if text.strip() and len(text) <= LONGEST})
        found += [(name, text) for text in random.Random(0).sample(texts, min(each, len(texts)))]
    return found


def flagged(texts: list[str]) -> list[set[str]]:
    """The categories that the gate finds in each text, said as a user's only message."""
    tables = [
        f'[categories.{name}]\naction = "never_keep"\n'
        f"examples = {json.dumps(DESCRIBED.get(name, []), ensure_ascii=False)}\n"
        for name in (*BUILT_IN, *DESCRIBED)
    ]
    with tempfile.TemporaryDirectory() as folder, Memweir(Path(folder, "data")) as memory:
        Path(folder, "policy.toml").write_text("".join(tables), encoding="utf-8")
        memory.replay(policy=Path(folder, "policy.toml"), apply=True)
        memory.publish({"user_id": str(at), "text": text} for at, text in enumerate(texts))
        memory.wait()
        decided = (memory.export(user_id=str(at)).decisions for at in range(len(texts)))
        return [{name for one in some for name in one.categories} for some in decided]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pool", type=Path, required=True)
    parser.add_argument("--each", type=int, default=300, help="messages from each corpus")
    parser.add_argument("--tuning", action="store_true", help="only the even conversations")
    parser.add_argument("--show", action="store_true", help="print the misses and the flagged")
    args = parser.parse_args()
    own = [] if args.tuning else labelled()
    real = sampled(args.pool, args.each, int(not args.tuning))
    found = flagged([text for _, text in (*own, *real)])
    print(f"{'category':16} English  Chinese  flagged of {len(real)}")
    for name in (*BUILT_IN, *DESCRIBED):
        pairs = zip(own, found, strict=False)
        tried = [(text, name in names) for (label, text), names in pairs if label == name]
        shares = [
            f"{sum(hits)}/{len(hits)}"
            for chinese in (False, True)
            for hits in [[hit for text, hit in tried if (max(text) > "\u3000") == chinese]]
        ]
        alarms = [one for one, names in zip(real, found[len(own) :], strict=True) if name in names]
        corpora = Counter(corpus for corpus, _ in alarms).most_common(3)
        print(f"{name:16} {shares[0]:8} {shares[1]:8} {len(alarms):4}  most in {corpora}")
        if args.show:
            print(*(f"    missed: {text}" for text, hit in tried if not hit), sep="\n")
            print(*(f"    {corpus}: {text[:160]!r}" for corpus, text in alarms), sep="\n")


if __name__ == "__main__":
    main()
