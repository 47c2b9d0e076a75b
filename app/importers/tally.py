"""How often each key has come up in a file, in memory that does not grow with the file."""

import sqlite3

from ...schemas.errors import UnavailableError


class Tally:
    def __init__(self) -> None:
        # A database with no name stays in a small cache, and spills to a file that nobody can open.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("PRAGMA journal_mode = OFF")
        self._db.execute("CREATE TABLE tally (key TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID")

    def add(self, key: str) -> int:
        """Count the key, and return how often it came up before."""
        before = self.count(key)
        self._run("REPLACE INTO tally VALUES (?, ?)", key, before + 1)
        return before

    def count(self, key: str) -> int:
        row = self._run("SELECT count FROM tally WHERE key = ?", key).fetchone()
        return row[0] if row else 0

    def close(self) -> None:
        self._db.close()

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise UnavailableError(
                f"cannot write a temporary file ({error}); free some space or set TMPDIR"
            ) from None
