"""A real `memweir serve` process on a free loopback port."""

import itertools
import json
import signal
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from memweir import Memweir
from memweir.app.config import as_toml
from memweir.app.http.tokens import Tokens
from memweir.schemas.settings import Settings

_numbers = itertools.count(1)
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Spares each client the loading of certificates.


@contextmanager
def running(directory, settings=None, workers=1):
    with ExitStack() as stack:
        yield Server(stack, Path(directory), settings or Settings(), workers)


def eventually(condition, seconds=180):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Still false after {seconds} s."
        time.sleep(0.05)
    return found


def hold(client, text="The branch closes at five on Fridays.", **fields):
    """Add what a reviewer has to approve, and return its memory."""
    decisions = client.add(text, share=True, **fields).decisions
    held = [decision.memory for decision in decisions if decision.outcome == "pending"]
    assert held, decisions
    return held[0]


class Server:
    """`operator` is an admin's token for all tenants."""

    def __init__(self, stack, directory, settings, workers):
        self._stack, self.directory = stack, directory
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        config, self._log = scratch / "memweir.toml", scratch / "log"
        config.write_text(as_toml(settings), encoding="utf-8")
        flags = ["--data", directory, "--config", config, "--workers", workers]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "memweir", "serve", "--json", "--port=0", *map(str, flags)],
            stdout=subprocess.PIPE,
            stderr=stack.enter_context(self._log.open("wb")),
            cwd=scratch,
            text=True,
        )
        stack.enter_context(self.process)
        stack.callback(self.stop)
        line = self.process.stdout.readline()
        assert line, f"The server did not start:\n{self.log}"
        self.announced = json.loads(line)
        self.url = self.announced["url"]
        self.operator = self.announced["token"] or self.token("admin", tenant=None)

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    @property
    def entries(self):
        """The log's whole lines, each of which must be JSON."""
        return [json.loads(line) for line in self.log.split("\n")[:-1]]

    def stop(self):
        """Returns the exit status."""
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(40)
        finally:
            self.process.kill()

    def token(self, *scopes, tenant="default", user=None, name=None):
        """With `tenant=None`, for all tenants."""
        with Tokens(self.directory) as tokens:
            return tokens.create(name or f"token-{next(_numbers)}", scopes, tenant, user)

    def client(self, token=None, **options):
        """A `Memweir`, which is closed with the server."""
        client = Memweir(url=self.url, token=token or self.operator, **options)
        return self._stack.enter_context(client)

    def http(self, token=None):
        """A plain HTTP client. With `token=""`, it sends none."""
        token = self.operator if token is None else token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.Client(
            base_url=self.url, headers=headers, timeout=180, trust_env=False, verify=_TLS
        )
        return self._stack.enter_context(client)
