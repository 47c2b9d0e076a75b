"""Look for bytes on disk, and run the command line."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from memweir.schemas.packing import json_of

# A live store replaces files in the background. The bytes of one that went may be in another.
_SEARCH = """
import pathlib, sys
needles = sys.argv[2].encode().splitlines()
while True:
    try:
        files = [path for path in pathlib.Path(sys.argv[1]).rglob("*") if path.is_file()]
        found = [one for one in files if any(map(one.read_bytes().lower().__contains__, needles))]
        break
    except FileNotFoundError:
        pass
for path in found:
    print(path)
"""


def holding(directory, *words):
    """The files under a directory that hold any of the words, in any letter case."""
    # Another process reads them: closing a store's file here would drop this one's lock on it.
    command = [sys.executable, "-Sc", _SEARCH, directory, "\n".join(words).lower()]
    plain = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    logs = (path for path in directory.rglob("*.sqlite") if str(path) not in plain)
    return plain + [str(path) for path in logs if _packs(path, words)]


def _packs(path, words):
    """Whether a log holds any of the words deflated, where a search of its bytes is blind."""
    with closing(sqlite3.connect(path, 30)) as log:
        tables = {name for (name,) in log.execute("SELECT name FROM sqlite_schema")}
        return any(
            word.lower().encode() in json_of(value or b"").lower()
            for table in tables & {"entries", "queue"}
            for (value,) in log.execute(f"SELECT value FROM {table}").fetchall()
            for word in words
        )


def command(*words):
    return [sys.executable, "-m", "memweir", *map(str, words)]


def write_events(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events), encoding="utf-8")
    return path
