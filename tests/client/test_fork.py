"""A program that forks after it has used memweir, as any daemon does."""

import gc
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from memweir import Memweir
from memweir.app.ipc import owner
from memweir.schemas.errors import UnavailableError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks")

DAEMON = """
import asyncio, os, sys, time
from memweir import AsyncMemweir, Memweir
from memweir.language.model.encoder import load_encoder
from memweir.schemas.settings import EmbedderSettings

directory, ending = sys.argv[1:]

def add(user, text):
    # The encoder is slow to load, so only one of the two endings has any text.
    event = {"text": text} if ending == "exit" else {"signals": {"temp": 3}}
    return memory.add(user_id=user, timeout=60, **event)

memory = AsyncMemweir(directory)
asyncio.run(add("ana", "I live in Ghent."))
asyncio.run(memory.status())
called, calling = os.pipe()
parent = os.getpid()
if os.fork():
    os.close(calling)
    os.read(called, 1)
    sys.exit() if ending == "exit" else os._exit(0)

async def carry_on():
    await memory.pending()  # As the parent's guest, over a connection that outlives it.
    os.write(calling, b".")
    while os.getppid() == parent:
        time.sleep(0.01)
    await add("bo", "I live in Turin.")
    return await memory.status()

status = asyncio.run(carry_on())
if ending == "exit":
    assert "Turin" in asyncio.run(memory.recall("Where do I live?", user_id="bo")).text
    load_encoder(EmbedderSettings()).embed(["The child can use the encoder itself too."])
print(status.model_dump_json())
"""


@pytest.mark.parametrize("ending", ["exit", "crash"])
def test_the_child_carries_on_when_the_parent_is_gone(tmp_path, ending, caplog):
    command = [sys.executable, "-c", DAEMON, tmp_path, ending]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, start_new_session=True) as daemon:
        try:
            # Both pipes end only once the child, and whatever it started, have exited.
            out, err = daemon.communicate(timeout=90)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(daemon.pid, signal.SIGKILL)
    assert b"damaged" not in err and b"Traceback" not in err, err.decode()
    seen = json.loads(out)
    assert (seen["counts"]["events"], seen["problems"]) == (2, [])
    with Memweir(tmp_path) as memory:
        assert memory.status().counts["events"] == 2
    assert "Rebuilding" not in caplog.text


@pytest.fixture
def _as_a_forked_child(monkeypatch):
    monkeypatch.setattr(owner, "_engine_pids", {os.getppid()})


@pytest.mark.usefixtures("_as_a_forked_child")
def test_a_child_with_no_interpreter_to_start_fails_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/usr/bin/uwsgi")
    with pytest.raises(UnavailableError, match="Open memweir after the fork"):
        Memweir(tmp_path)


@pytest.mark.usefixtures("_as_a_forked_child")
def test_a_child_is_told_why_its_directory_cannot_be_opened(tmp_path):
    (tmp_path / "projections").mkdir()
    with pytest.raises(UnavailableError, match=r"log\.sqlite is missing"):
        Memweir(tmp_path)


def test_the_garbage_collector_is_never_switched_off(memory, monkeypatch):
    switched = []
    monkeypatch.setattr(gc, "disable", lambda: switched.append("off"))
    memory.add(user_id="ana", role="sensor", signals={"temp": 3})
    assert memory.status().counts["events"] == 1
    assert switched == []
