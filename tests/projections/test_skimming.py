"""Skimming a record's JSON must give what decoding and packing it gives."""

import json
import runpy
from contextlib import closing
from pathlib import Path

import pytest

from memweir import Memweir
from memweir.app.wiring import LOG_FILE
from memweir.projections.packing import pack
from memweir.projections.rows import Rows
from memweir.projections.skimming import skim
from memweir.schemas.record import Record
from memweir.schemas.topics import DECISIONS
from memweir.streams.log.sqlite import SqliteLog

FREEZE = Path(__file__).parents[1] / "frozen" / "freeze.py"
ODD = [
    {"text": 'He said "no"\\\n\x00\u2028 😀 é', "tenant_id": "acme", "speaker": "Åsa"},
    {"text": "昨天去看了海", "time": "1901-02-03T04:05:06.000007+05:45", "location": "青岛"},
    {"text": "Hi!", "metadata": {"n": [1, 1.0, -0.0, 1e22, 1e-7, 10**30, None], "z": {"a": ""}}},
    {"role": "sensor", "signals": {"b": 0.1, "a": 3, "on": True, "s": "x"}, "location": "shed"},
    {"role": "sensor", "signals": {"a": 2.0}},
    {"role": "system", "text": "You are a helpful assistant."},
    {"text": "We walked to the dam.", "proposals": [{"kind": "episode", "text": "Flew to Rome"}]},
    {"id": "twice", "text": "It snowed all night."},
    {"id": "twice", "text": "It snowed all night."},
]


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("skimming")
    with Memweir(scratch / "data") as client:
        runpy.run_path(str(FREEZE))["live"](client, scratch)
        for event in ODD:
            client.add(user_id="odd", **event)
    with closing(SqliteLog(scratch / "data" / LOG_FILE)) as journal:
        return [entry.value for entry in journal.scan(DECISIONS) if entry.value]


def filled(packed):
    return {table: tuples for table, tuples in packed.items() if tuples}


def test_a_record_is_skimmed_to_the_same_tuples_or_left_alone(values):
    skimmed = []
    for offset, value in enumerate(values):
        record, rows, into = Record.decode(value), Rows(), {}
        rows.add(offset, record)
        if owner := skim(offset, value, into):
            assert (owner, filled(into)) == (record.owner, filled(pack(rows)))
            skimmed.append(record)
        else:
            assert into == {}
    assert sum(record.event.user_id == "odd" for record in skimmed) == len(ODD) - 1
    assert {state.tier for record in skimmed for state in record.states} >= {"session", "long_term"}
    assert len(skimmed) < len(values)


@pytest.mark.parametrize(
    "change", [{"version": 2}, {"states": 3}, {"event": None}, {"received_at": "soon"}, {"new": 1}]
)
def test_a_damaged_or_newer_record_is_left_for_decoding_to_explain(values, change):
    value, into = next(value for value in values if skim(0, value, {})), {}
    assert skim(0, json.dumps(json.loads(value) | change).encode(), into) is None
    assert skim(0, value[:-9], into) is None
    assert into == {}
