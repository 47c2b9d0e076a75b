"""Identities. Each derives from content alone, so every runner and replay names things alike."""

from hashlib import blake2b

EVERYONE = "all"
"""The owner of a record that concerns every user of a partition, such as a change of policy."""

NOBODY = "none"
"""The owner of a dead letter whose user could not be read."""


def derive(*parts: object, size: int = 10) -> str:
    """A hex hash of the parts, which cannot run into each other."""
    joined = "".join([f"{len(text)}:{text}" for text in map(str, parts)])
    return blake2b(joined.encode(errors="surrogatepass"), digest_size=size).hexdigest()


def owner_of(tenant_id: str, user_id: str) -> str:
    """The hash that stands for a user in keys, stores and erase markers."""
    return derive(tenant_id, user_id, size=16)


def event_tag(owner: str, event_id: str) -> str:
    """The hash that stands for an event in keys and erase markers."""
    return derive(owner, event_id, size=8)


def partition_of(owner: str, partitions: int) -> int:
    """The partition that holds a user. This never changes for a log."""
    return int(owner[:8], 16) % partitions
