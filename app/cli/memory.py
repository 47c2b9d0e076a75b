"""The commands that list users, or concern one of them."""

from typing import Any

from . import show
from .common import (
    Arguments,
    Commands,
    Run,
    emit,
    json_object,
    note,
    one_line,
    open_client,
    scope_flag,
)


def register(commands: Commands) -> None:
    def command(name: str, summary: str, run: Run) -> Any:
        parser = commands.add(name, summary, run)
        parser.add_argument("--user", required=True, help="whose memory")
        return parser.add_argument

    flag = command("add", "put one event through the gate", _add)
    flag("text", nargs="?", help="what was said")
    flag("--id", help="an idempotency key")
    flag("--session", help="the conversation")
    flag("--role", default="user", help="user (default), assistant, system, tool or sensor")
    flag("--speaker", help='who "I" is')
    flag("--time", help="when it happened, in ISO 8601")
    flag("--expires", metavar="TIME", help="when its memories stop holding")
    flag("--location", help="where it happened")
    scope_flag(flag, "where its memories apply")
    flag("--signals", type=json_object, metavar="JSON", help="sensor readings")
    flag("--action", type=json_object, metavar="JSON", help="what was done")
    flag("--metadata", type=json_object, metavar="JSON", help="returned with the memories")
    flag("--share", action="store_true", help="ask for the shared tier")
    flag("--timeout", type=float, metavar="SECONDS", help="how long to wait for the decision")

    flag = command("recall", "print a context card", _recall)
    flag("query", help="what the agent is about to answer")
    flag("--session", help="add this conversation's summary and recent messages")
    flag("--budget", type=int, default=500, help="the most tokens (default 500)")
    scope_flag(flag, "leave out the memories of other scopes")
    flag("--context", type=json_object, metavar="JSON", help="current signals and location")
    flag("--now", metavar="TIME", help="the clock for decay, seasons and relative dates")
    flag("--as-of", metavar="TIME", help="what was true then")
    flag("--known-at", metavar="TIME", help="what had been recorded by then")

    flag = command("memories", "list a user's memories", _memories)
    flag("--query", metavar="WORDS", help="only what matches, best first")
    scope_flag(flag, "leave out the memories of other scopes")
    flag("--metadata", type=json_object, metavar="JSON", help="these keys have these values")
    flag("--kind", help="episode, fact, preference, policy or skill")
    flag("--status", default="active", help="a status (default active), or all")
    flag("--limit", type=int, help="at most this many")
    flag("--after", metavar="ID", help="start after this memory")

    flag = commands.add("users", "list the tenant's users", _users).add_argument
    flag("--query", metavar="TEXT", help="any part of the id, in any case")
    flag("--limit", type=int, help="at most this many")
    flag("--after", metavar="USER", help="start after this user")

    flag = command("trace", "show each stage's finding for an event or a memory", _trace)
    flag("id", help="an event or a memory")

    flag = command("retract", "withdraw a memory or an event", _retract)
    flag("id", help="an event or a memory")
    flag("--reason", help="kept on the log")

    flag = command("correct", "replace a wrong memory, keeping its history", _correct)
    flag("id", help="the memory")
    flag("value", help="a fact's right value, or another kind's right text")
    flag("--reviewer", help="your name, kept on the log")
    flag("--reason", help="kept on the log")

    flag = command("end-session", "stop recalling a conversation's recent messages", _end_session)
    flag("session", help="the conversation")

    command("export", "print all that is held on a user, as JSON", _export)

    flag = command("erase", "delete a user, or one event, for good", _erase)
    flag("--event", metavar="ID", help="only this event")
    flag("--yes", action="store_true", help="confirm; it cannot be undone")


def _who(args: Arguments) -> dict[str, Any]:
    return {"user_id": args.user, "tenant_id": args.tenant}


def _options(args: Arguments, names: str) -> dict[str, Any]:
    return {name: getattr(args, name) for name in names.split()} | _who(args)


def _add(args: Arguments) -> None:
    if not (args.text or args.signals or args.action):
        args.parser.error("give the text, --signals or --action")
    names = "id role speaker time expires location scope signals action metadata share timeout"
    fields = _options(args, names)
    with open_client(args, "create") as client:
        receipt = client.add(args.text, session_id=args.session, **fields)
    emit(args, receipt, lambda: f"event {receipt.event_id}\n{show.decisions(receipt.decisions)}")


def _recall(args: Arguments) -> None:
    options = _options(args, "budget scope context now as_of known_at")
    with open_client(args) as client:
        card = client.recall(args.query, session_id=args.session, **options)
    if not (card.text or args.json):
        note("Nothing relevant is remembered for this user.")
    emit(args, card, lambda: card.text)


def _memories(args: Arguments) -> None:
    with open_client(args) as client:
        found = client.memories(**_options(args, "kind status query scope metadata limit after"))
    if not (found or args.json):
        note("This user has no such memories.")
    emit(args, found, lambda: show.memories(found))


def _users(args: Arguments) -> None:
    with open_client(args) as client:
        found = client.users(args.query, args.limit, args.after, tenant_id=args.tenant)
    if not (found or args.json):
        note("This tenant has no such users.")
    emit(args, found, lambda: "\n".join(map(one_line, found)))


def _trace(args: Arguments) -> None:
    with open_client(args) as client:
        traced = client.trace(args.id, **_who(args))
    emit(args, traced, lambda: show.trace(traced))


def _retract(args: Arguments) -> None:
    with open_client(args) as client:
        decided = client.retract(args.id, reason=args.reason, **_who(args))
    emit(
        args, decided, lambda: show.decisions(decided) or "Retracted. No memory rested on it alone."
    )


def _correct(args: Arguments) -> int:
    with open_client(args) as client:
        receipt = client.correct(args.id, args.value, **_options(args, "reason reviewer"))
    emit(args, receipt, lambda: show.decisions(receipt.decisions))
    return int(all(one.outcome == "rejected" for one in receipt.decisions))


def _end_session(args: Arguments) -> None:
    with open_client(args) as client:
        client.end_session(args.session, **_who(args))
    emit(args, {"ended": args.session}, lambda: f"Ended {args.session}.")


def _export(args: Arguments) -> None:
    args.json = True
    with open_client(args, "refuse") as client:
        emit(args, client.export(**_who(args)), str)


def _erase(args: Arguments) -> None:
    if not args.yes:
        args.parser.error("erasing cannot be undone; add --yes to confirm")
    with open_client(args, "refuse") as client:
        erased = client.erase(event_id=args.event, **_who(args))
    lines = [
        f"Erased {erased.events} events, {erased.memories} memories "
        f"and {erased.dead_letters} dead letters."
    ]
    for left in erased.remains:
        until = f"until {left.until:%Y-%m-%d %H:%M %Z}" if left.until else "until you delete them"
        lines.append(f"Copies can remain in {left.where}, {until}.")
    emit(args, erased, lambda: "\n".join(lines))
