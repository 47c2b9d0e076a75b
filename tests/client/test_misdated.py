"""An event dated far ahead of its arrival must not hide what comes after it."""

from memweir import Memweir
from memweir.schemas.packing import json_of


def test_a_misdated_reading_blocks_no_later_one(tmp_path):
    with Memweir(tmp_path) as client:
        client.add("When it is above 28 degrees outside, set the AC to 16.", user_id="a")
        for time, degrees in ("2205-07-01T09", 5), ("2025-07-01T09", 33), ("2025-06-01T09", 5):
            client.add(user_id="a", role="sensor", signals={"outside_temp": degrees}, time=time)
        client.add(user_id="a", action={"intent": "cool"}, time="2025-07-01T09:30", id="e")
        record = client._backend.engine.journal.last("decisions", 0)
        assert b'"readings":{"outside_temp":33}' in json_of(record.value)
    with Memweir(tmp_path) as client:
        cards = [
            client.recall("Set the AC", user_id="a", now="2025-07-01T10:00", context=context).text
            for context in (None, {"outside_temp": 33}, {})
        ]
        assert cards[0] == cards[1] != cards[2]
