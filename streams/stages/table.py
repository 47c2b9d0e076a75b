"""The mapping for the parts of a stage's state that grow with a user's history.

It behaves as a dict does, order included. Under a snapshot it loads only the pages that hold the
keys asked for, so an add costs what it touches. Anything else in a state is saved and loaded whole.
A mutable value belongs to one key of one table, and only `fold` may change it in place.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from itertools import chain
from typing import Any, Generic, Protocol, Self, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class SavedEntries(Protocol):
    """The entries of one table that a snapshot holds."""

    count: int

    def holder(self, key: Any, writing: bool) -> dict[Any, Any] | None:
        """The part that has this key, if any does."""
        ...

    def forget(self, key: Any) -> None:
        """Note that a key was deleted from its part."""
        ...

    def parts(self) -> Iterable[dict[Any, Any]]:
        """All of them, oldest first."""
        ...


class Table(MutableMapping[K, V], Generic[K, V]):
    def __init__(self, default: Callable[[], V] | None = None) -> None:
        """`default` is a class, such as `dict`. It fills in a missing key, as in a defaultdict."""
        self.default = default
        self.unsaved: dict[K, V] = {}
        self.saved: SavedEntries | None = None

    def _holder(self, key: object, writing: bool = False) -> dict[K, V]:
        if self.saved is None or key in self.unsaved:
            return self.unsaved
        return self.saved.holder(key, writing) or self.unsaved

    def __getitem__(self, key: K) -> V:
        holder = self._holder(key)
        if self.default and key not in holder:
            holder[key] = self.default()
        return holder[key]

    def get(self, key: K, default: Any = None) -> Any:
        return self._holder(key).get(key, default)

    def setdefault(self, key: K, default: Any = None) -> Any:
        return self._holder(key).setdefault(key, default)

    def __contains__(self, key: object) -> bool:
        return key in self._holder(key)

    def __setitem__(self, key: K, value: V) -> None:
        self._holder(key, writing=True)[key] = value

    def __delitem__(self, key: K) -> None:
        holder = self._holder(key, writing=True)
        del holder[key]
        if self.saved and holder is not self.unsaved:
            self.saved.forget(key)

    def __ior__(self, other: Mapping[K, V]) -> Self:
        self.update(other)
        return self

    def __iter__(self) -> Iterator[K]:
        return chain(*(self.saved.parts() if self.saved else ()), self.unsaved)

    def __len__(self) -> int:
        return len(self.unsaved) + (self.saved.count if self.saved else 0)
