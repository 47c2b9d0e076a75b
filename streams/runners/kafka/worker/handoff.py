"""Passes whole records from one stage to the next within a worker."""

import threading

HANDOFF_BYTES = 16 * 1024**2


class Handoff:
    """The whole value of recent answers, by their keys, which are unique to each write.

    It is a cache. The next stage still takes its input from the topic, and without this it reads
    the records that the input refers to.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._values: dict[str, bytes] = {}
        self._bytes = 0

    def put(self, key: str, value: bytes) -> None:
        with self._lock:
            self._values[key] = value
            self._bytes += len(value)
            while self._bytes > HANDOFF_BYTES:
                self._bytes -= len(self._values.pop(next(iter(self._values))))

    def take(self, key: str) -> bytes | None:
        with self._lock:
            value = self._values.pop(key, None)
            self._bytes -= len(value or b"")
            return value

    def drop(self, owner: str) -> None:
        """Forget a user's records."""
        with self._lock:
            for key in [key for key in self._values if key.startswith(f"{owner}/")]:
                self._bytes -= len(self._values.pop(key))
