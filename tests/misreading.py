"""Older weights, made of today's: they take certain messages for others."""

from contextlib import contextmanager
from unittest.mock import patch

from memweir.language.extract.local import LocalExtractor

OLD = "local-0-old"
TRIP = "I had soup in Dublin yesterday."
MISTAKES = {TRIP: "I live in Dublin.", "I am allergic to sesame.": "ok thanks"}


class Misreading:
    version = OLD

    def __init__(self, real, mistakes=MISTAKES):
        self._real, self._mistakes = real, mistakes

    def read(self, jobs, *proposed):
        taken = [job._replace(event=self._mistaken(job.event)) for job in jobs]
        return list(zip(jobs, self._real.read(taken, *proposed), strict=True))

    def _mistaken(self, event):
        return event.model_copy(update={"text": self._mistakes.get(event.text, event.text)})

    def propose(self, reading, earlier):
        text = reading[0].event.text
        found = self._real.propose(reading[1], earlier).having(extractor=OLD)
        if text not in self._mistakes:
            return found
        whole = (0, len(text))
        return found.having(
            candidates=[one.having(span=whole, text=text) for one in found.candidates],
            clauses=[one.having(span=whole) for one in found.clauses],
        )

    def forget(self):
        self._real.forget()

    def close(self):
        self._real.close()


@contextmanager
def older_weights(mistakes=MISTAKES):
    """Clients that are opened inside the block read with them."""

    def build(*args):
        return Misreading(LocalExtractor(*args), mistakes)

    with patch("memweir.app.engine.wiring.LocalExtractor", build):
        yield
