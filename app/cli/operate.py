"""The operator's commands."""

import threading
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from . import show
from .common import (
    Arguments,
    Commands,
    emit,
    json_object,
    named_tenant,
    open_client,
    refuse_tenant,
    settings_of,
    table,
)

if TYPE_CHECKING:
    from ..client.client import Memweir

_SETTLING_SECONDS = 2


def register(commands: Commands) -> None:
    commands.add("status", "show counts, lag, dead letters and the digest", _status)

    parser = commands.add("config", "print the settings in force", _config)
    parser.add_argument("--policy", action="store_true", help="print the gate policy in force")

    parser = commands.add("replay", "rebuild the stores from the log", _replay)
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--verify", action="store_true", help="only compare the stores with the log")
    mode(
        "--policy",
        metavar="FILE",
        help="only show what this gate policy would change (with --tenant: as that tenant's own)",
    )
    mode("--reread", action="store_true", help="only show what today's weights would change")
    mode(
        "--reembed",
        nargs="?",
        const=True,
        default=False,
        metavar="MODEL",
        help="move recall's vectors to this encoder (default embedder.model)",
    )
    parser.add_argument(
        "--apply", action="store_true", help="with --policy or --reread: append the changes"
    )

    parser = commands.add("backup", "copy the log to a file while it is in use", _backup)
    parser.add_argument("file", help="a new file")

    parser = commands.add("restore", "fill an empty log from a backup", _restore)
    parser.add_argument("file", type=Path, help="the backup")
    vouch = parser.add_mutually_exclusive_group().add_argument
    unknown = "if later erasures cannot be found"
    vouch("--erasures", type=Path, metavar="FILE", help=f"{unknown}: these (see `erasures`)")
    vouch("--no-later-erasures", action="store_true", help=f"{unknown}: there are none")
    commands.add("erasures", "print every erasure as hashes, for `restore --erasures`", _erasures)

    letters = commands.group("dead-letters", "list and retry input that could not be used")
    parser = letters.add("list", "list the dead letters", _dead_letters)
    parser.add_argument("--limit", type=int, help="at most this many")
    parser.add_argument("--after", metavar="ID", help="start after this one")
    parser = letters.add("retry", "submit a dead letter again", _retry)
    parser.add_argument("id", help="the dead letter")
    parser.add_argument("--event", type=json_object, metavar="JSON", help="a corrected event")


def _status(args: Arguments) -> None:
    from ...schemas.errors import UnavailableError

    with open_client(args) as client:
        if client.status().lag.get("extract"):
            # A pipeline that has only just started has yet to meet what holds it up.
            with suppress(UnavailableError):
                client.wait(_SETTLING_SECONDS)
        status, digest = client.status(), client.digest()
    rows = [
        *status.counts.items(),
        ("dead letters", status.dead_letters),
        ("lag", ", ".join(f"{name} {lag}" for name, lag in status.lag.items())),
        ("policy", status.policy_version),
        ("encoder", status.encoder),
        ("digest", digest),
        *(("problem", problem) for problem in status.problems),
        *(("notice", notice) for notice in status.notices),
    ]
    emit(args, dict(status) | {"digest": digest}, lambda: table(rows[0], rows[1:]))


def _config(args: Arguments) -> None:
    from .. import calls
    from ..config import as_toml

    if args.policy:
        with open_client(args) as client:
            shown = client._backend.call(calls.Policy.of({}, tenant_id=named_tenant(args)))
    else:
        shown = settings_of(args)
    emit(args, shown, lambda: as_toml(shown))


@contextmanager
def _replay_progress(client: "Memweir") -> Generator[None]:
    """The replay may run in another process, so its progress is read from the status."""
    from tqdm import tqdm

    from ...schemas.errors import MemweirError

    done = threading.Event()

    def follow() -> None:
        bar = None
        with suppress(MemweirError):
            while not done.wait(0.5):
                if progress := client.status().replaying:
                    if bar is None:
                        bar = tqdm(desc="replay", unit=" records", total=progress[1])
                    bar.total = progress[1]
                    bar.update(progress[0] - bar.n)
        if bar is not None:
            bar.update(bar.total - bar.n)
            bar.close()

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _replay(args: Arguments) -> int:
    if args.apply and not (args.policy or args.reread):
        args.parser.error("--apply needs --policy or --reread")
    if args.reread:
        refuse_tenant(args, "a reread")
    with open_client(args, "refuse") as client, _replay_progress(client):
        result = client.replay(
            verify=args.verify,
            policy=args.policy,
            tenant_id=named_tenant(args) if args.policy else None,
            reread=args.reread,
            apply=args.apply,
            reembed=args.reembed,
        )
    if result.rejudged:
        text = show.rejudged(result.rejudged)
    elif result.reread:
        text = show.reread(result.reread)
    elif result.mismatches:
        text = "\n".join([*result.mismatches, "Run `memweir replay` to rebuild the stores."])
    else:
        text = f"{'The stores match the log' if args.verify else 'Done'}. Digest {result.digest}"
    emit(args, result, lambda: text)
    return int(bool(result.mismatches or (result.reread and result.reread.failed)))


def _backup(args: Arguments) -> None:
    refuse_tenant(args, "a backup")
    with open_client(args, "refuse") as client:
        count = client.backup(args.file)
    emit(args, {"records": count}, lambda: f"Wrote {count} records to {args.file}.")


def _restore(args: Arguments) -> None:
    from ..restore import restore

    if args.url:
        args.parser.error("restore works on a directory or a broker, not through --url")
    records, erasures = restore(
        args.file,
        Path(args.data),
        settings_of(args),
        args.erasures,
        no_later_erasures=args.no_later_erasures,
    )
    text = f"Restored {records} records, and applied {erasures} later erasures."
    emit(args, {"records": records, "erasures": erasures}, lambda: text)


def _erasures(args: Arguments) -> None:
    from .. import calls

    args.json = True
    with open_client(args, "refuse") as client:
        emit(args, client._backend.call(calls.Erasures()), str)


def _dead_letters(args: Arguments) -> None:
    with open_client(args) as client:
        letters = client.dead_letters(args.limit, args.after, tenant_id=named_tenant(args))
    rows = [[one.id, one.where or one.origin, one.detail, one.payload[:80]] for one in letters]
    header = ["id", "where", "cause", "input"]
    emit(args, letters, lambda: table(header, rows) if rows else "There are no dead letters.")


def _retry(args: Arguments) -> None:
    from ...schemas.errors import NotFoundError

    event = args.event
    with open_client(args) as client:
        if args.tenant != "default":
            filed = {one.id: one.tenant_id for one in client.dead_letters()}
            if filed.get(args.id) not in (None, args.tenant):
                raise NotFoundError(f"The tenant {args.tenant!r} has no dead letter {args.id!r}.")
            event = event and {"tenant_id": args.tenant} | event
        decided = client.retry(args.id, event)
    emit(args, decided, lambda: show.decisions(decided) or "Done.")
