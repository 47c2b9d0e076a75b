"""The embedded runner: the whole topology in one process, over the SQLite log.

Intake runs in the submitter's own transaction, so unmasked input never reaches the disk. Extract
has one thread and the stages after it another, so that the gate works while the encoder does.
The topics before `decisions` are queues: their records go once a decisions record stands in.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from ...language.extract.contract import Extractor
from ...schemas import topics
from ...schemas.command import Command
from ...schemas.errors import IncompatibleError, MemweirError, UnavailableError, WaitTimeoutError
from ...schemas.record import DeadLetter, Record
from ...schemas.settings import Settings
from ...schemas.topics import Position
from ..log.contract import Entry
from ..log.history import is_redundant
from ..log.sqlite import SqliteLog
from ..log.sqlite_layout import UNDECIDED
from ..stages.intake import Intake
from ..stages.route import Route
from ..topology import CHAIN, STAGES, Link
from .backlog import Backlog
from .contract import Health, Listener, Submission
from .driver import Driver, Input, batches, erased_by
from .refiling import refilings

BATCH_BYTES = 256 * 1024
LLM_PATIENCE_SECONDS = 120.0
"""How long a caller who set no timeout waits out a failing LLM endpoint."""
_QUESTIONS = "questions"

_log = logging.getLogger(__name__)


class Section:
    """Consecutive stages whose outputs for a batch are stored in one transaction."""

    def __init__(self, links: Sequence[Link], drivers: Sequence[Driver], log: SqliteLog) -> None:
        self.links, self.drivers = links, drivers
        self.position = log.ends(links[-1].target)[0]
        """The next offset to read. Offsets line up, so it is the end of the output."""
        self.trouble: tuple[MemweirError, float] | None = None
        """What stops it, and since when."""
        self.failures = 0

    def answer(self, batch: Sequence[Input]) -> dict[str, list[Record]]:
        """Each stage's outputs, by topic."""
        outputs: dict[str, list[Record]] = {}
        for link, driver in zip(self.links, self.drivers, strict=True):
            outputs[link.target] = driver.answer(batch)
            positions = [Position(link.target, 0, at.offset) for at, _ in batch]
            batch = list(zip(positions, outputs[link.target], strict=True))
        return outputs


class EmbeddedPipeline:
    def __init__(
        self, log: SqliteLog, extractor: Extractor[Any], settings: Settings, batch_size: int = 512
    ) -> None:
        self.journal, self._extractor = log, extractor
        self._intake, self._route = Intake(settings, 1, log.note(_QUESTIONS)), Route()
        self._dead_letter_seconds = settings.limits.dead_letter_days * 86400
        remote = settings.extractor.base_url is not None
        self._patience = LLM_PATIENCE_SECONDS if remote else 0.0
        self._batch_size = batch_size
        self._extract_size = 4 * settings.extractor.concurrency if remote else batch_size
        capacity = settings.limits.cached_memories
        drivers = [Driver(link.build(extractor), log, link.target, capacity) for link in CHAIN]
        self._front = Section(CHAIN[:1], drivers[:1], log)
        self._back = Section(CHAIN[1:], drivers[1:], log)
        self._backlog = Backlog(log.read, 0)
        self._decided = 0
        """Every event below this offset is in the journal, and the listener knows."""
        self._held_until = self._front.position
        """Extract's history is in `decisions`, so it waits until a marker has been decided."""
        self._refiled = 0
        """Where the events end that erasures have queued again."""
        self._changed = threading.Condition()
        self._closed = False
        self._arrival = self._expired_at = 0.0
        self._threads: list[threading.Thread] = []

    def start(self, listener: Listener) -> None:
        self._listener = listener
        self._decided = self._back.position
        for section in (self._front, self._back):
            name = f"memweir-{section.links[0].name}"
            thread = threading.Thread(target=self._run, args=(section,), name=name, daemon=True)
            thread.start()
            self._threads.append(thread)

    def publish(
        self, submissions: Sequence[Submission], timeout: float | None = None
    ) -> list[Position]:
        return self._submit(topics.INBOX, [submission.value for submission in submissions])

    def command(self, command: Command) -> Position:
        value = command.model_dump_json(exclude_defaults=True).encode()
        return self._submit(topics.OPERATIONS, [value])[0]

    def _submit(self, topic: str, values: Sequence[bytes]) -> list[Position]:
        log = self.journal
        with log.transaction():
            # Arrival orders the events that give no time, so it never runs backwards.
            now = self._arrival = max(time.time(), self._arrival)
            first = log.ends(topic)[0]
            origins = [Position(topic, 0, first + number) for number in range(len(values))]
            entries = [Entry(at, None, v, now) for at, v in zip(origins, values, strict=True)]
            log.append([write for entry in entries for write in self._intake.step(entry)])
            if (questions := self._intake.questions.saved()) != (log.note(_QUESTIONS) or ""):
                log.set_note(_QUESTIONS, questions)
            log.advance(Position(topic, 0, first + len(values)))
        self._notify()
        return origins

    def wait_for(self, owner: str, origin: Position, timeout: float | None) -> None:
        # In this order, an event that is decided meanwhile is still found.
        for topic in (topics.EVENTS, topics.DECISIONS):
            if entry := self.journal.answer(topic, owner, origin):
                self._wait_until(entry.position.offset + 1, timeout, time.monotonic())
                break

    def wait(self, timeout: float | None) -> None:
        began = time.monotonic()
        self._wait_until(self.journal.ends(topics.EVENTS)[0], timeout, began)
        # Those events may have come meanwhile, or their transaction may have been rolled back.
        self._wait_until(min(self._refiled, self.journal.ends(topics.EVENTS)[0]), timeout, began)

    def _wait_until(self, end: int, timeout: float | None, began: float) -> None:
        sections = self._front, self._back
        failures = [section.failures for section in sections]
        with self._changed:
            self._changed.notify_all()  # A stage that is backing off tries again for us.
            while self._decided < end:
                if self._closed:
                    raise UnavailableError("The client was closed. Its input is kept.")
                waited = time.monotonic() - began
                patient = self._patience and (timeout is not None or waited < self._patience)
                for section, seen in zip(sections, failures, strict=True):
                    if section is self._front and section.position >= end:
                        continue  # It fails on later input.
                    if section.failures > seen and section.trouble and not patient:
                        error = section.trouble[0]
                        halted = isinstance(error, IncompatibleError)
                        kind = IncompatibleError if halted else UnavailableError
                        raise kind(f"{error} The input is kept, and will be decided later.")
                if timeout is not None and waited >= timeout:
                    causes = " ".join(self.health().problems)
                    raise WaitTimeoutError(
                        f"Not decided within {timeout:g} s. The input is kept. {causes}".strip()
                    )
                self._changed.wait(1.0 if timeout is None else min(1.0, timeout - waited))

    def dismiss(self, letter: Position) -> None:
        self.journal.delete([letter])

    def health(self) -> Health:
        lag, problems = dict.fromkeys(STAGES, 0), list[str]()
        for section in (self._front, self._back):
            name, source = section.links[0][:2]
            lag[name] = max(0, self.journal.ends(source)[0] - section.position)
            if trouble := section.trouble:
                seconds = time.monotonic() - trouble[1]
                problems.append(f"{name} has been retrying for {seconds:.0f} s: {trouble[0]}")
        return Health(lag, problems)

    def close(self) -> None:
        self._closed = True
        self._notify()
        # Extract may be deep in a model call. It is safe to leave: its log will refuse the answer.
        for thread, patience in zip(self._threads, (5.0, None), strict=False):
            thread.join(patience)
        self._extractor.close()
        self.journal.close()

    def erasure_deadlines(self) -> dict[str, timedelta | None]:
        return {}

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _sleep_until(self, ready: Callable[[], bool], seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or ready(), seconds)

    def _run(self, section: Section) -> None:
        source, pause = section.links[0].source, 0.25
        while not self._closed:
            try:
                self._expire()
                if not self._turn(section):
                    self._sleep_until(lambda: self.journal.ends(source)[0] > section.position, 60)
                section.trouble, pause = None, 0.25
            except Exception as error:
                if not isinstance(error, MemweirError):
                    _log.exception("The %s stage failed", section.links[0].name)
                    error = MemweirError(f"A stage failed with {type(error).__name__}: {error}.")
                for driver in section.drivers:
                    driver.reset()
                since = section.trouble[1] if section.trouble else time.monotonic()
                section.trouble, section.failures = (error, since), section.failures + 1
                with self._changed:
                    self._changed.notify_all()
                time.sleep(0.25)
                with self._changed:
                    if not self._closed:
                        self._changed.wait(pause := min(2 * pause, 15.0))

    def _turn(self, section: Section) -> bool:
        """Answer the next inputs, and say whether there were any."""
        size = self._extract_size if section is self._front else self._batch_size
        inputs: list[Input] = []
        room = BATCH_BYTES * (1 if section is self._front else 8)
        queue = topics.EVENTS if section is self._front else UNDECIDED
        for entry in self.journal.read(queue, 0, section.position, size):
            at = entry.position._replace(topic=section.links[0].source)
            inputs.append((at, Record.decode(entry.value or b"")))
            if (room := room - len(entry.value or b"")) < 0:
                break
        if section is self._back and self._decided < section.position:
            self._announce({})
        for batch in batches(inputs):
            if section is self._front:
                if self._back.position < self._held_until:
                    self._sleep_until(lambda: self._back.position >= self._held_until, 1)
                    break
                self._backlog.starts_at(section.position)
            self._commit(section, batch)
        return bool(inputs)

    def _commit(self, section: Section, batch: Sequence[Input]) -> None:
        """Take a batch through the write path. `docs/guarantees.md` walks a crash at each step."""
        log, first = self.journal, batch[0]
        # 1. Answer. Nothing is stored yet.
        outputs = section.answer(batch)
        answers = outputs[section.links[-1].target]
        entries, end = self._entries(section, batch, outputs), batch[-1][0].offset + 1
        # 2. Write the answers, and delete what they replace or erase, all or nothing.
        with log.transaction():
            log.copy(entries)
            for topic in outputs.keys() - topics.IN_PASSING:
                log.advance(Position(topic, 0, end))
            if section is self._back:
                # Outcome topics are left out: nothing outside this process could read them.
                log.append([w for out in answers for w in self._route.dead_letters(out, 0)])
                if answers[0].erasure:
                    self._erase(answers[0], first[0])
                # An erased event that was sent again is erased again.
                resent = (at for (at, record) in batch if record.erased)
                log.delete(at._replace(topic=topics.EVENTS) for at in resent)
                for queue in (topics.EVENTS, UNDECIDED):
                    log.release(queue, 0, end)
            elif again := refilings(answers[0], log):
                self._refiled = log.append(again)[-1].offset + 1
        # 3. The commit has confirmed them. Only now does the position move.
        section.position = end
        if section is self._front and answers[0].erasure:
            self._held_until = section.position
            self._extractor.forget()
        # 4. Copy the decisions to the stores, then mark them as decided, which wakes the callers.
        if section is self._back:
            positions = (at._replace(topic=topics.DECISIONS) for at, _ in batch)
            self._announce(dict(zip(positions, answers, strict=True)))
        self._notify()
        # 5. Save the snapshots that are due. They hold only what has been confirmed.
        for driver in section.drivers:
            driver.save()

    def _entries(
        self, section: Section, batch: Sequence[Input], outputs: dict[str, list[Record]]
    ) -> list[Entry]:
        """The section's answers, and any earlier record that its decision cannot stand in for."""
        entries, now = list[Entry](), time.time()
        for number, (at, record) in enumerate(batch):
            if section is self._front:
                kept = {UNDECIDED: outputs[topics.CANDIDATES][number]}
            else:
                decided = outputs[topics.DECISIONS][number]
                found = {topics.CANDIDATES: record, topics.MATCHED: outputs[topics.MATCHED][number]}
                kept = {t: one for t, one in found.items() if not is_redundant(one, t, decided)}
                kept[topics.DECISIONS] = decided
            for topic, one in kept.items():
                entries.append(Entry(at._replace(topic=topic), one.fresh_key(), one.pack(), now))
        return entries

    def _announce(self, known: dict[Position, Record]) -> None:
        self._listener(known)
        self._decided = self._back.position
        self._notify()

    def _erase(self, marker: Record, at: Position) -> None:
        log = self.journal
        for topic in topics.CHAIN:
            log.delete(erased_by(marker, at, log, topic))
        tag = marker.erasure.event if marker.erasure else None
        log.delete(
            entry.position
            for entry in list(log.owned(topics.DEAD_LETTER, marker.owner, tag))
            if DeadLetter.decode(entry.value or b"").received_at <= marker.received_at
        )

    def _expire(self) -> None:
        if time.time() - self._expired_at > 60:
            self._expired_at = time.time()
            self.journal.expire(topics.DEAD_LETTER, self._expired_at - self._dead_letter_seconds)
