"""Look for bytes on disk, and run the command line."""

import json
import subprocess
import sys


def holding(directory, *words):
    """The files under a directory that hold any of the words, in any letter case."""
    found = (path for path in directory.rglob("*") if path.is_file())
    # Another process reads them: closing a store's file here would drop this one's lock on it.
    script = (
        "import sys; needles = sys.argv[1].encode().splitlines()\n"
        "for name in sys.argv[2:]:\n"
        "    if any(map(open(name, 'rb').read().lower().__contains__, needles)): print(name)"
    )
    command = [sys.executable, "-Sc", script, "\n".join(words).lower(), *map(str, found)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def command(*words):
    return [sys.executable, "-m", "memweir", *map(str, words)]


def write_events(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events), encoding="utf-8")
    return path
