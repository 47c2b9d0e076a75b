"""Tokens: what each allows, and the store that every process on a directory shares."""

import hashlib
import json
import os
import re
import secrets
import sqlite3
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self, TypeVar

from pydantic import Field

from ...recall.request import RecallRequest
from ...schemas.base import DEFAULT_TENANT, Model
from ...schemas.errors import (
    AccessError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    UnavailableError,
)
from ...schemas.event import MAX_NAME_CHARS, Event
from ..calls import OfUser

FILE = "tokens.sqlite"
FIRST_NAME = "operator"

Asked = TypeVar("Asked", bound=Event | OfUser | RecallRequest)

SCOPES = {
    "write": {"write"},
    "read": {"read"},
    "review": {"review", "read"},
    "metrics": {"metrics"},
    "admin": {"admin", "write", "read", "review", "metrics"},
}
"""Each scope, with all that it includes."""

# A revoked token keeps its row, so that a restart never takes the directory for a new one.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS tokens (
    hash BLOB PRIMARY KEY, name TEXT NOT NULL, tenant_id TEXT, user_id TEXT, scopes TEXT NOT NULL,
    key BLOB NOT NULL, created REAL NOT NULL, revoked REAL,
    minute INTEGER, requests INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX IF NOT EXISTS live_names ON tokens (name) WHERE revoked IS NULL;
"""
_COLUMNS = "name, tenant_id, user_id, scopes, key, created, minute"


class Token(Model):
    """What a token allows. `tenant_id` is null for one that covers every tenant."""

    name: str
    tenant_id: str | None
    user_id: str | None
    scopes: list[str]
    created_at: datetime
    used_at: datetime | None = None
    key: bytes = Field(default=b"", exclude=True, repr=False)
    """Signs the tickets given to this token's holder, who never sees it."""

    def require(self, *scopes: str, everyone: bool = False) -> None:
        """Any one of the scopes will do. `everyone` is for what sees all tenants."""
        if not any(SCOPES.get(held, set()).intersection(scopes) for held in self.scopes):
            held, needed = ", ".join(self.scopes), " or ".join(scopes)
            raise AccessError(f"This needs the scope {needed}, and the token has {held}.")
        if everyone and self.tenant_id is not None:
            advice = "It needs a token made with --all-tenants."
            raise AccessError(f"This call covers every tenant, and the token only one. {advice}")

    def tenant(self, asked: str) -> str:
        """The default tenant stands for the token's own, so callers need not repeat it."""
        if self.tenant_id is None:
            return asked
        if asked not in (DEFAULT_TENANT, self.tenant_id):
            raise AccessError(f"tenant_id: the token is for the tenant {self.tenant_id!r} only.")
        return self.tenant_id

    def tenant_for(self, tenant_id: str, user_id: str) -> str:
        """The tenant in which the token may act for this user."""
        tenant_id = self.tenant(tenant_id)
        if not self.covers(user_id):
            raise AccessError(f"user_id: the token is for the user {self.user_id!r} only.")
        return tenant_id

    def permit(self, asked: Asked) -> Asked:
        """An event or a call about one user, as the token may send it."""
        fields: dict[str, object] = {"tenant_id": self.tenant_for(asked.tenant_id, asked.user_id)}
        if isinstance(asked, Event) and asked.corrects:
            fields["corrects"] = asked.corrects.model_copy(update={"by": self.name})
        return asked.model_copy(update=fields)

    def covers(self, user_id: str | None) -> bool:
        return self.user_id in (None, user_id)


class Tokens:
    """Nothing is cached, so a revocation holds from the next request in every process."""

    def __init__(self, directory: Path) -> None:
        self._path, self._lock = directory / FILE, threading.Lock()
        with self._using():
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():  # Closing a file would drop this process's locks on it.
                os.close(os.open(self._path, os.O_CREAT | os.O_WRONLY, 0o600))
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            self._db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
            self._db.execute("PRAGMA synchronous = NORMAL")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _using(self) -> Generator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            raise UnavailableError(f"Cannot use the token store {self._path}: {error}.") from error

    def _change(self, statement: str, *values: object) -> bool:
        """Synced to disk, unlike the request counts: a revocation must outlast a power cut."""
        with self._using():
            self._db.execute("PRAGMA synchronous = FULL")
            try:
                return self._db.execute(statement, values).rowcount > 0
            finally:
                self._db.execute("PRAGMA synchronous = NORMAL")

    def create(
        self, name: str, scopes: Iterable[str], tenant_id: str | None, user_id: str | None = None
    ) -> str:
        """Returns the secret, of which only a hash is kept."""
        scopes = list(dict.fromkeys(scopes))
        if not scopes or not set(scopes) <= SCOPES.keys():
            raise InvalidInputError(f"A token's scopes are one or more of {', '.join(SCOPES)}.")
        if tenant_id is None and user_id is not None:
            raise InvalidInputError("A token for one user needs that user's tenant.")
        if tenant_id is not None and "metrics" in scopes:
            raise InvalidInputError("Metrics cover every tenant, so add --all-tenants.")
        for field, value in ("name", name), ("tenant", tenant_id), ("user", user_id):
            if value is not None and not (value.isprintable() and 0 < len(value) <= MAX_NAME_CHARS):
                limit = f"1 to {MAX_NAME_CHARS} printable characters"
                raise InvalidInputError(f"A token's {field} must be {limit}.")
        if secret := self._insert(name, scopes, tenant_id, user_id, "true"):
            return secret
        raise ConflictError(f"There is a token named {name!r}. Revoke it, or choose another name.")

    def create_first(self) -> str | None:
        """An operator's token, if the directory has never had any."""
        return self._insert(FIRST_NAME, ["admin"], None, None, "NOT EXISTS (SELECT 1 FROM tokens)")

    def _insert(
        self, name: str, scopes: list[str], tenant_id: str | None, user_id: str | None, when: str
    ) -> str | None:
        secret = f"mw_{secrets.token_hex(24)}"
        values = name, tenant_id, user_id, json.dumps(scopes), secrets.token_bytes(32), time.time()
        row = f"(hash, {_COLUMNS}) SELECT ?, ?, ?, ?, ?, ?, ?, NULL WHERE {when}"
        added = self._change(f"INSERT OR IGNORE INTO tokens {row}", _hash(secret), *values)
        return secret if added else None

    def revoke(self, name: str) -> None:
        statement = "UPDATE tokens SET revoked = ? WHERE name = ? AND revoked IS NULL"
        if not (name.isprintable() and self._change(statement, time.time(), name)):
            raise NotFoundError(f"There is no token named {name!r}. See `memweir token list`.")

    def live(self) -> list[Token]:
        return self._select("true")

    def find(self, secret: str) -> Token | None:
        return next(iter(self._select("hash = ?", _hash(secret))), None)

    def _select(self, where: str, *values: object) -> list[Token]:
        query = f"SELECT {_COLUMNS} FROM tokens WHERE revoked IS NULL AND {where} ORDER BY created"
        with self._using():
            rows = self._db.execute(query, values).fetchall()
        return [
            Token(
                name=name,
                tenant_id=tenant_id,
                user_id=user_id,
                scopes=json.loads(scopes),
                key=key,
                created_at=datetime.fromtimestamp(int(created), UTC),
                used_at=minute and datetime.fromtimestamp(minute * 60, UTC),
            )
            for name, tenant_id, user_id, scopes, key, created, minute in rows
        ]

    def use(self, digest: bytes, minute: int) -> tuple[Token, int] | None:
        """Count a request. Returns the token, and this minute's requests in all processes."""
        token = next(iter(self._select("hash = ?", digest)), None)
        return (token, self._count_request(digest, minute)) if token else None

    def _count_request(self, digest: bytes, minute: int) -> int:
        statement = """UPDATE tokens SET requests = iif(minute >= :now, requests + 1, 1),
            minute = :now WHERE hash = :hash RETURNING requests"""
        try:
            with self._using():
                values = {"now": minute, "hash": digest}
                return self._db.execute(statement, values).fetchall()[0][0]
        except UnavailableError:
            return 0  # A full disk must not stop reads.


def digest_of(secret: str) -> bytes | None:
    """The hash by which a token is stored. None for what is not in a token's form."""
    return _hash(secret) if re.fullmatch("mw_[0-9a-f]{48}", secret) else None


def _hash(secret: str) -> bytes:
    """A secret has 192 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).digest()
