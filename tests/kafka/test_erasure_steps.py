"""Each failure point of an erasure, with the order of events chosen by the test."""

import sys
from contextlib import closing

import pytest
from broker import kafka_settings, until
from kafka_rig import Rig, entries, erase, files_holding, letters, texts

from memweir.schemas import topics
from memweir.schemas.record import Record
from memweir.schemas.topics import DEAD_LETTER, DECISIONS, EVENTS, INBOX
from memweir.streams.runners import driver
from memweir.streams.topology import STAGES

WORD = "Zorbaville"
EVERYWHERE = {*topics.CHAIN, topics.ACCEPTED}
IN_PLAIN = {INBOX, EVENTS, DECISIONS, topics.ACCEPTED}
"""The other topics hold findings, deflated."""


def test_no_tombstone_is_written_until_decide_has_passed_the_marker(rig):
    worker = rig.worker("worker")
    rig.say(f"I live in {WORD}.", id="gone")
    rig.say("I am allergic to sesame.")
    erase(rig, event_id="gone")
    for _ in range(3):
        worker.run("intake", "extract", "classify", "match", "evidence")
    assert all(entry.value for topic in topics.CHAIN for entry in entries(rig.log, topic))
    assert worker.extractor.forgotten == 1
    worker.settle()
    assert rig.holding(WORD) == set()
    assert rig.holding("sesame") == EVERYWHERE
    assert files_holding(WORD, rig.directory) == []


def test_stages_in_different_workers_find_what_records_refer_to_while_an_erasure_waits(rig):
    rig.say(f"I live in {WORD}.", id="gone")
    rig.say("I moved to Porto.")
    erase(rig, event_id="gone")
    workers = [rig.worker(stage) for stage in STAGES]
    for count in (*range(1, len(STAGES) + 1), len(STAGES), len(STAGES)):
        for stage, worker in zip(STAGES[:count], workers, strict=False):
            worker.run(stage)
    first = Record.decode(next(entries(rig.log, DECISIONS)).value)
    assert [ruling.reason for ruling in first.rulings] == ["new"]
    [kept, _] = rig.decided()
    assert (kept.event.text, len(kept.extraction.vectors)) == ("I moved to Porto.", 1)
    assert rig.holding(WORD) == set()


def test_a_restarted_worker_starts_from_snapshots_and_an_erasure_drops_them(rig, monkeypatch):
    def saved():
        tasks = [worker.task(topic) for topic in (EVENTS, topics.CLASSIFIED, topics.VERIFIED)]
        return [bool(task._output.local.query("SELECT 1 FROM snapshots")) for task in tasks]

    monkeypatch.setattr(driver, "FIRST_SAVE", 2)
    for text in (f"I live in {WORD}.", "I am allergic to sesame."):
        rig.say(text)
    (worker := rig.worker("worker")).settle()
    assert saved() == [True] * 3
    worker.close()
    folded, fold = [], driver.Driver._fold
    monkeypatch.setattr(driver.Driver, "_fold", lambda *a: (folded.append(a[2]), fold(*a)))
    rig.say("I moved to Porto.")
    worker.run()
    assert texts(folded) == ["I moved to Porto."] * 3
    assert [ruling.reason for ruling in rig.decided()[-1].rulings] == ["supersedes"]
    erase(rig)
    rig.worker("another").settle()
    worker.run()
    assert saved() == [False] * 3
    assert files_holding(WORD, rig.directory) == []


def test_an_erased_event_that_is_sent_again_stays_on_no_permanent_topic(rig):
    worker = rig.worker("worker")
    rig.say(f"I live in {WORD}.", id="e")
    erase(rig)
    worker.settle()
    rig.say(f"I live in {WORD}.", id="e")
    worker.run("intake")
    assert rig.holding(WORD) == {EVENTS}
    rig.worker("successor").settle()
    assert rig.holding(WORD) == set()


def test_an_erasure_reaches_the_records_that_were_stamped_with_its_words(rig, monkeypatch):
    rig.say(None, id="e", signals={"at_the_door": WORD})
    rig.say("I am allergic to sesame.")
    worker = rig.worker("worker")
    worker.settle()
    assert topics.DECISIONS in rig.holding(WORD)
    erase(rig, event_id="e")
    worker.run("intake")
    dying = worker.look(EVENTS)
    monkeypatch.setattr(dying._output, "append", lambda _: sys.exit())
    with pytest.raises(SystemExit):
        dying.turn()  # It has queued the later event again, and not answered the marker.
    worker.close()
    rig.worker("successor").settle()
    assert rig.holding(WORD) == set()
    assert texts(rig.decided()) == ["marker", "I am allergic to sesame."]
    assert len(rig.standing(EVENTS)) == 2
    assert files_holding(WORD, rig.directory / "successor") == []


@pytest.mark.parametrize("next_erased", [None, "later"], ids=["user", "event"])
def test_a_dependant_that_is_erased_while_it_is_queued_again_stays_erased(rig, next_erased):
    rig.say(None, id="e", signals={"at_the_door": "Berit"})
    rig.say(f"I live in {WORD}.", id="later")
    erase(rig, event_id="e")
    erase(rig, event_id=next_erased)
    rig.worker("worker").settle()
    assert rig.holding(WORD) == set()


@pytest.mark.parametrize("successor", ["dies", "elsewhere"])
def test_an_erasure_is_finished_by_whoever_comes_next(rig, successor):
    worker = rig.worker("dies")
    rig.say(f"I live in {WORD}.")
    rig.say("I live in Ghent.", user="bo")
    worker.settle()
    assert rig.holding(WORD) == EVERYWHERE
    assert files_holding(WORD, worker.context.folder)
    erase(rig)
    worker.run()
    worker.close()
    assert rig.holding(WORD) >= set(topics.CHAIN)
    rig.say("I live in Porto.")
    rig.worker(successor).settle()
    assert rig.holding(WORD) == set()
    assert rig.holding("Ghent") == rig.holding("Porto") == EVERYWHERE


@pytest.mark.parametrize("topic", [INBOX, *topics.CHAIN])
def test_what_a_frozen_worker_writes_after_the_marker_is_erased_too(rig, topic):
    worker, frozen = rig.worker("worker"), rig.worker("frozen")
    rig.say(f"I live in {WORD}.")
    upstream = ("intake", "extract", "classify", "match", "evidence", "decide")
    if topic != INBOX:
        worker.run(*upstream[: topics.CHAIN.index(topic) + 1])
    late = frozen.look(topic)
    erase(rig)
    worker.settle()
    assert rig.holding(WORD) == set()
    late.turn()
    assert rig.holding(WORD)
    rig.worker("successor").settle()
    assert rig.holding(WORD) == set()
    assert texts(rig.decided()) == ["marker"]


def test_a_quiet_partition_is_compacted_by_a_later_worker(broker, tmp_path):
    settings = kafka_settings(broker, partitions=1, erase_within_seconds=2)
    with closing(Rig(settings, tmp_path)) as rig:
        prefix, worker = settings.kafka.prefix, rig.worker("dies")
        rig.say(f"I live in {WORD}.")
        rig.say("I live in Ghent.", user="bo")
        worker.settle()
        assert broker.holds(WORD, prefix) == IN_PLAIN
        assert rig.holding(WORD, compacted=False) == EVERYWHERE
        erase(rig)
        worker.settle()
        worker.close()
        successor = rig.worker("successor")
        until(lambda: successor.run() or broker.holds(WORD, prefix) == {INBOX}, what="compaction")
        until(
            lambda: successor.run() or not rig.holding(WORD, compacted=False), what="the findings"
        )
        ends = rig.log.ends_of(rig.log.parts(*topics.PERMANENT))
        successor.run()
        assert rig.log.ends_of(ends) == ends
        assert broker.holds("Ghent", prefix) == IN_PLAIN
        # Every reader now meets gaps, and the first delivery of the erased event is gone.
        [first] = rig.log.read(INBOX, 0, 0, 1)
        rig.log.append(rig.worker("stale").task(INBOX)._intake.step(first))
        rig.say("I live in Porto.")
        rig.worker("last").settle()
        assert texts(rig.decided()) == ["I live in Ghent.", "marker", "I live in Porto."]
        with rig.newcomer() as journal:
            assert list(journal.scan(DECISIONS)) == list(rig.pipeline.journal.scan(DECISIONS))


def test_an_erased_users_dead_letters_go_in_whichever_order_they_are_read(rig):
    worker = rig.worker("worker")
    rig.say(WORD, role="wizard")
    rig.say(f"I live in {WORD}.", id="taken")
    rig.say(f"I left {WORD}.", id="taken")
    worker.run()
    assert [letter.reason for letter in letters(rig)] == ["invalid", "conflict"]
    erase(rig)
    worker.run()
    rig.say("Later", role="wizard")
    worker.run()
    assert ["Later" in letter.payload for letter in letters(rig)] == [True]
    with rig.newcomer() as journal:
        assert journal.count(DEAD_LETTER) == 1
    assert files_holding(WORD, rig.directory) == []
