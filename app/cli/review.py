"""`memweir review`: work the queue of held memories."""

import getpass

from . import show
from .common import Arguments, Commands, emit, note, open_client

_VERDICTS = {
    "approve": "approve a held memory",
    "reject": "reject a held memory",
    "reopen": "undo a verdict, so that the memory is held again",
}


def register(commands: Commands) -> None:
    review = commands.group("review", "list, approve, reject and reopen held memories")
    parser = review.add("list", "list the memories that wait for a person", _list)
    parser.add_argument("--limit", type=int, help="at most this many")
    parser.add_argument("--after", metavar="ID", help="start after this memory")
    for verdict, summary in _VERDICTS.items():
        parser = review.add(verdict, summary, _verdict)
        parser.set_defaults(verdict=verdict)
        parser.add_argument("id", help="the memory")
        parser.add_argument("--reviewer", help="your name (default: your login)")
        parser.add_argument("--note", help="kept on the log")


def _list(args: Arguments) -> None:
    with open_client(args) as client:
        held = client.pending(args.limit, args.after, tenant_id=args.tenant)
    if not (held or args.json):
        note("Nothing waits for review.")
    emit(args, held, lambda: show.memories(held, users=True))


def _verdict(args: Arguments) -> None:
    try:
        reviewer = args.reviewer or getpass.getuser()
    except (KeyError, OSError):
        reviewer = args.parser.error("this account has no name; give --reviewer")
    with open_client(args) as client:
        give = getattr(client, args.verdict)
        decision = give(args.id, reviewer=reviewer, note=args.note, tenant_id=args.tenant)
    emit(args, decision, lambda: show.decisions([decision]))
