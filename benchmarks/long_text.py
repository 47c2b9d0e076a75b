"""Whether the cost of one message grows in step with its length, whatever its shape.

    python benchmarks/long_text.py [--kilobytes 100] [SHAPE ...]

Each shape is added at a quarter of the size and then whole, so a ratio near 4 is linear and one
near 16 is quadratic. Times are process CPU time.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from itertools import count

from memweir import Memweir

SHAPES: dict[str, Callable[[int], str]] = {
    "prose": lambda n: f"On day {n} we walked to the old mill and talked about the harvest. ",
    "chinese": lambda n: f"第{n}天我们走到了老磨坊，聊了聊今年的收成。",
    "facts": lambda n: f"My friend Ann{n} lives in Town{n}. ",
    "tiny-sentences": lambda n: f"Go {n}. ",
    "one-word": lambda n: "a",
    "one-han-run": lambda n: "我",
    "digits": lambda n: str(n),
    "punctuation": lambda n: "!?.,;-("[n % 7],
    "spaces": lambda n: " ",
    "line-ends": lambda n: "\n",
    "commas": lambda n: "if a, and ",
    "quotes": lambda n: ' "`“',
    "dates": lambda n: f"3/{n % 28 + 1}/2025 to ",
    "secret-cues": lambda n: "password: token=",
    "accents": lambda n: "\u0301\u0323",
}


def text_of(shape: str, size: int, start: int) -> str:
    """It differs with `start`, so that no cache answers for it."""
    text = bytearray(b"Note ")
    for number in count(start):
        if len(text) >= size:
            break
        text += SHAPES[shape](number).encode()
    return f"{text.decode()} end"


def seconds(call: Callable[..., object], text: str, user: str) -> float:
    start = time.process_time()
    call(text, user_id=user)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--kilobytes", type=int, default=100)
    args = parser.parse_args()
    size = args.kilobytes * 1000
    with tempfile.TemporaryDirectory() as folder, Memweir(folder) as memory:
        memory.add("I live in Lyon.", user_id="warm")
        memory.recall("Where do I live?", user_id="warm")
        print(f"{'shape':16} {'add':>7} {'ratio':>6} {'32 KB query':>12}")
        for shape in args.shapes or SHAPES:
            quarter = seconds(memory.add, text_of(shape, size // 4, 100_000), f"{shape} quarter")
            whole = seconds(memory.add, text_of(shape, size, 200_000), shape)
            query = seconds(memory.recall, text_of(shape, 31_000, 300_000), shape)
            print(f"{shape:16} {whole:6.2f}s {whole / quarter:6.1f} {query:11.2f}s", flush=True)


if __name__ == "__main__":
    main()
