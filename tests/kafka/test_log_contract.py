"""What both logs promise."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from broker import kafka_settings

from memweir.schemas.errors import MemweirError
from memweir.schemas.topics import ACCEPTED, DECISIONS, EVENTS, INBOX, Position
from memweir.streams.log.contract import Write
from memweir.streams.log.kafka.log import KafkaLog
from memweir.streams.log.sqlite import SqliteLog


@pytest.fixture(params=["sqlite", "kafka"])
def opener(request, tmp_path):
    if request.param == "sqlite":
        return lambda: SqliteLog(tmp_path / "log.sqlite", 3)
    settings = kafka_settings(request.getfixturevalue("broker"))
    return lambda: KafkaLog(settings.kafka)


@pytest.fixture
def log(opener):
    with closing(opener()) as opened:
        yield opened


def everything(log, topic, partition, limit=100):
    entries = []
    while page := log.read(topic, partition, entries[-1][0].offset + 1 if entries else 0, limit):
        assert len(page) <= limit
        entries += page
    return entries


def test_writes_come_back_where_append_said(log):
    assert (log.partitions, log.ends(EVENTS)) == (3, {0: 0, 1: 0, 2: 0})
    assert log.read(EVENTS, 0, 0, 10) == log.append([]) == []
    writes = [
        Write(EVENTS, 2, "a", b"first"),
        Write(DECISIONS, 2, "b", "第二".encode()),
        Write(EVENTS, 0, "键", bytes(range(256))),
        Write(EVENTS, 2, "d", b"fourth"),
    ]
    before = time.time()
    positions = log.append(writes)
    assert positions == [(EVENTS, 2, 0), (DECISIONS, 2, 0), (EVENTS, 0, 0), (EVENTS, 2, 1)]
    for write, position in zip(writes, positions, strict=True):
        [entry] = log.read(*position, 1)
        assert entry[:3] == (position, write.key, write.value)
        assert before - 5 < entry.timestamp < time.time() + 5
    assert log.ends(EVENTS) == {0: 1, 1: 0, 2: 2}
    assert log.read(EVENTS, 2, 2, 10) == log.read(EVENTS, 2, 99, 10) == []


def test_order_holds_across_batches_and_pages(log):
    values = [b"%06d" % number * 500 for number in range(1000)]
    positions = log.append([Write(INBOX, 1, "same key", value) for value in values])
    assert positions == [Position(INBOX, 1, offset) for offset in range(1000)]
    assert [entry.value for entry in everything(log, INBOX, 1, 300)] == values


def test_a_record_of_eight_megabytes_passes(log):
    values = [b"before", b"x" * 8_000_000, b"after"]
    log.append([Write(ACCEPTED, 0, str(n), value) for n, value in enumerate(values)])
    assert [entry.value for entry in everything(log, ACCEPTED, 0)] == values


def test_threads_each_get_their_own_positions(log):
    def write(name):
        runs = [[Write(EVENTS, 0, f"{name}.{r}.{n}", b"v") for n in range(5)] for r in range(10)]
        return [(at, w.key) for run in runs for at, w in zip(log.append(run), run, strict=True)]

    with ThreadPoolExecutor(4) as pool:
        claimed = list(pool.map(write, range(4)))
    assert all(own == sorted(own) for own in claimed)
    stored = [entry[:2] for entry in everything(log, EVENTS, 0)]
    assert stored == sorted(pair for own in claimed for pair in own)


def test_a_closed_log_refuses_and_keeps_what_it_had(opener):
    log = opener()
    log.append([Write(EVENTS, 1, "a", b"kept")])
    log.close()
    for call in (lambda: log.append([Write(EVENTS, 1, "b", b"late")]), lambda: log.ends(EVENTS)):
        with pytest.raises(MemweirError, match="closed"):
            call()
    with closing(opener()) as again:
        assert again.append([Write(EVENTS, 1, "c", b"next")]) == [(EVENTS, 1, 1)]
        assert [entry.value for entry in everything(again, EVENTS, 1)] == [b"kept", b"next"]
