"""Each failure point, with the order of events chosen by the test."""

import json
import time
from contextlib import closing

import pytest
from broker import kafka_settings, until
from confluent_kafka.admin import AdminClient
from kafka_rig import Rig, entries, erase, files_holding, letters, texts

from memweir import IncompatibleError
from memweir.schemas import topics
from memweir.schemas.ids import owner_of
from memweir.schemas.record import Record
from memweir.schemas.topics import CANDIDATES, DEAD_LETTER, EVENTS, INBOX, OPERATIONS
from memweir.streams.log.contract import Write
from memweir.streams.log.kafka.log import KafkaLog
from memweir.streams.log.kafka.pages import Page
from memweir.streams.runners.kafka.worker import chain
from memweir.streams.runners.kafka.worker.input_queue import InputQueue


@pytest.mark.parametrize("first, second", [("old", "new"), ("new", "old")])
def test_the_first_answer_stands_whichever_worker_gave_it(rig, first, second):
    workers = {name: rig.worker(name) for name in ("old", "new")}
    rig.say("I live in Ghent.")
    workers["old"].run("intake")
    late = workers[second].look(EVENTS)
    workers[first].run("extract")
    late.turn()
    rig.say("I am allergic to sesame.")
    workers[second].run("intake")
    workers[second].settle()
    written = [Record.decode(e.value) for e in entries(rig.log, CANDIDATES) if e.value]
    assert [record.extraction.note for record in written] == [first, second, second]
    assert [record.extraction.note for record in rig.decided()] == [first, second]
    assert len(rig.standing(CANDIDATES)) == 2
    kept = late._output.local.scan(CANDIDATES)
    assert [Record.decode(entry.value).extraction.note for entry in kept] == [first, second]


@pytest.mark.parametrize("topic", topics.CHAIN[1:-1])
def test_a_doubled_batch_changes_nothing_downstream(rig, topic):
    one, other = rig.worker("one"), rig.worker("other")
    said = ["I live in Ghent.", "I moved to Porto."]
    for text in said:
        rig.say(text)
    upstream = ("intake", "extract", "classify", "match", "evidence")
    one.run(*upstream[: topics.CHAIN.index(topic) + 1])
    late = other.look(topic)
    one.run()
    assert late.turn()
    one.close()
    rig.say("I moved to Tartu.")
    rig.worker("third").settle()
    assert texts(rig.decided()) == [*said, "I moved to Tartu."]
    assert len(rig.standing(topics.CHAIN[topics.CHAIN.index(topic) + 1])) == 3


def test_intake_that_died_before_reporting_doubles_nothing(rig):
    rig.say("I live in Ghent.")
    erase(rig)
    rig.worker("dies").run("intake", report=False)
    rig.say("I live in Porto.")
    rig.pipeline.publish([("none", b"not json")])
    rig.worker("dies too").run(report=False)
    rig.worker("lives").settle()
    assert sum(entry.value is not None for entry in entries(rig.log, EVENTS)) == 8
    assert texts(rig.decided()) == ["marker", "I live in Porto."]
    assert texts(map(Record.decode, rig.standing(EVENTS))) == ["marker", "I live in Porto."]
    assert [letter.reason for letter in letters(rig)] == ["not_json"]


def test_a_worker_with_no_copies_and_no_marks_calls_no_model_again(rig):
    rig.say("I live in Ghent.")
    rig.worker("dies").run(report=False)
    assert rig.pipeline.health().lag["decide"] == 0
    successor = rig.worker("successor")
    rig.say("I live in Ghent.", id="twice")
    rig.say("I live in Ghent.", id="twice")
    successor.run()
    assert successor.extractor.read_texts == ["I live in Ghent."]
    assert [record.repeats is not None for record in rig.decided()] == [False, False, True]


@pytest.mark.parametrize("after", [None, {0: 10**9, 7: 5}])
def test_a_command_waits_for_earlier_events_and_for_no_others(rig, after):
    worker = rig.worker("worker")
    rig.say("I live in Ghent.")
    command = {"command": "erase", "user_id": "ana", "after": after}
    rig.log.append([Write(OPERATIONS, 0, "any", json.dumps(command).encode())])
    task = worker.look(OPERATIONS)
    assert not task.turn()
    assert task.blocked
    worker.run()
    assert texts(rig.decided()) == ["marker"]


def test_events_without_a_key_are_taken_in_order_of_arrival(broker, tmp_path):
    with closing(Rig(kafka_settings(broker), tmp_path)) as rig:
        said = [f"Reading {number}." for number in range(9)]
        for number, text in enumerate(said):
            value = json.dumps({"user_id": "ana", "text": text}).encode()
            rig.log.append([Write(INBOX, -number % 3, "", value)])
            time.sleep(0.002)
        assert rig.worker("worker").look(INBOX).turn()
        assert texts(map(Record.decode, rig.standing(EVENTS))) == said


def test_a_dismissed_dead_letter_is_gone_for_every_client(rig):
    rig.say("Retried", role="wizard")
    rig.say("Left", role="wizard")
    late = rig.worker("frozen").look(INBOX)
    rig.worker("worker").run()
    assert len(letters(rig)) == 2
    rig.pipeline.dismiss(next(rig.pipeline.journal.scan(DEAD_LETTER)).position)
    assert late.turn()
    assert ["Left" in letter.payload for letter in letters(rig)] == [True]
    with rig.newcomer() as journal:
        assert list(journal.scan(DEAD_LETTER)) == list(rig.pipeline.journal.scan(DEAD_LETTER))


def test_an_answer_too_large_for_kafka_is_refused_and_the_partition_goes_on(rig, monkeypatch):
    monkeypatch.setattr(chain, "RECORD_BYTES", 6000)
    said = ["I live in Ghent.", "I planted tulips. I fed the geese. " * 40, "I moved to Porto."]
    for text in said:
        rig.say(text)
    rig.worker("worker").run()
    assert [(r.event.text, bool(r.rulings)) for r in rig.decided()] == [
        (text, text != said[1]) for text in said
    ]
    assert [letter.reason for letter in letters(rig)] == ["too_large"]


def test_an_event_published_to_the_wrong_topic_becomes_a_dead_letter(rig):
    rig.log.append([Write(EVENTS, 0, "ana", b'{"user_id": "ana", "text": "Astray"}')])
    rig.say("I live in Ghent.")
    rig.worker("worker").settle()
    [letter] = letters(rig)
    assert "Astray" in letter.payload
    assert f"{rig.settings.kafka.prefix}inbox" in letter.detail
    assert (texts(rig.decided()), rig.holding("Astray")) == (["I live in Ghent."], set())


def test_copies_that_are_damaged_or_of_another_log_are_made_anew(rig, broker, tmp_path):
    with closing(Rig(kafka_settings(broker, partitions=1), tmp_path / "other")) as other:
        other.say("I live in Porto.", id="one")
        other.worker("worker").run()
    (tmp_path / "other" / "worker").rename(tmp_path / "moved")
    (tmp_path / "moved" / "verified-0.sqlite").write_bytes(b"damaged" * 1000)
    rig.say("I live in Ghent.", id="one")
    rig.worker("moved").run()
    [record] = rig.decided()
    assert (record.refusal, [ruling.reason for ruling in record.rulings]) == (None, ["new"])
    assert files_holding("Porto", tmp_path / "moved") == []


def test_an_inbox_that_was_made_anew_is_refused_not_skipped(rig, broker):
    for text in ("One.", "Two."):
        rig.say(text)
    rig.worker("worker").run()
    rig.pipeline.wait(20)
    admin, name = AdminClient({"bootstrap.servers": broker.address}), rig.settings.kafka.prefix
    admin.delete_topics([name + INBOX])[name + INBOX].result()
    until(lambda: name + INBOX not in admin.list_topics().topics)
    KafkaLog(rig.settings.kafka).close()
    with pytest.raises(IncompatibleError, match="made anew"):
        rig.worker("successor").run()
    with closing(Rig(rig.settings, rig.directory / "again")) as again:  # noqa: SIM117
        with pytest.raises(IncompatibleError, match="made anew"):
            again.say("Three.")


def test_a_queue_takes_no_page_that_would_leave_a_hole_and_no_entry_twice(rig):
    owner = owner_of("default", "ana")
    rig.log.append([Write(EVENTS, 0, owner, b"%d" % number) for number in range(6)])
    stored, queue = list(entries(rig.log, EVENTS)), InputQueue(rig.log, (EVENTS, 0), 1)
    for start, end in (0, 2), (1, 2), (3, 6):
        queue.put(start, Page(stored[start:end], end, 6))
    assert (queue.peek(10), queue.next) == (stored[1:2], 2)
    queue.done(1)
    queue.put(2, rig.log.page(queue.part, 2))
    assert queue.peek(10) == stored[2:]
    assert queue.done(4)
    assert (queue.peek(10), queue.position) == ([], 6)


def test_an_end_that_is_only_out_of_date_is_no_fault(rig):
    rig.log.append([Write(INBOX, 0, "any", b"{}")] * 3)
    InputQueue(rig.log, (INBOX, 0), 3).check_end(1)
    with pytest.raises(IncompatibleError, match="made anew"):
        InputQueue(rig.log, (INBOX, 0), 4).check_end(1)
