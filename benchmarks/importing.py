"""Peak memory of `memweir ingest --dry-run` on large files, and on files past a limit.

python benchmarks/importing.py [--megabytes 200]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

MEGABYTE = 1_000_000
SENTENCE = "On day {} we walked by the river and talked about the garden. 我们聊了很久。"


def conversation(number: int) -> dict[str, object]:
    nodes = {}
    for turn in range(20):
        message = {
            "author": {"role": ("user", "assistant")[turn % 2]},
            "create_time": 1_700_000_000 + 60 * number + turn,
            "content": {"content_type": "text", "parts": [SENTENCE.format(number) * 10]},
        }
        nodes[f"n{turn}"] = {"parent": f"n{turn - 1}", "message": message}
    return {"id": f"c{number}", "current_node": "n19", "mapping": nodes}


def export(size: int) -> Iterator[str]:
    """A ChatGPT export: one array on one line."""
    number = 0
    while size > 0:
        part = ("," if number else "[") + json.dumps(conversation(number))
        size, number = size - len(part), number + 1
        yield part
    yield "]"


def repeated(opening: str, part: str, size: int) -> Iterator[str]:
    yield opening
    yield from [part * (MEGABYTE // len(part))] * (size // MEGABYTE)


def measure(name: str, path: Path) -> None:
    command = [sys.executable, "-m", "memweir", "ingest", "--dry-run", "--user", "ana", str(path)]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        _, _, usage = os.wait4(child.pid, 0)
        log.seek(0)
        lines = log.read().replace(str(path), "").splitlines()
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MEGABYTE
    result = lines[-1] if "read as" in lines[0] else lines[0]
    print(f"{name:28} {peak:5.0f} MB {usage.ru_utime + usage.ru_stime:6.1f} s CPU  {result}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=200)
    size = parser.parse_args().megabytes * MEGABYTE
    files = {
        "export, a hundredth": export(size // 100),
        "one endless string": repeated('{"text": "', "a", size),
        "endless nesting": repeated('{"metadata": ', "[", size),
        "endless empty objects": repeated('{"metadata": [', "{},", size),
        "one endless cell": repeated('text\n"', "a", size),
        "export": export(size),
    }
    with tempfile.TemporaryDirectory() as folder:
        path, packed = Path(folder, "conversations.json"), Path(folder, "export.zip")
        for name, parts in files.items():
            with path.open("w", encoding="utf-8") as file:
                file.writelines(parts)
            measure(name, path)
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(path, path.name)
        measure("export, zipped", packed)


if __name__ == "__main__":
    main()
