"""The commands that set a tenant's retention, and expire what it lets go."""

import argparse
from typing import TYPE_CHECKING

from .common import Arguments, Commands, emit, named_tenant, open_client

if TYPE_CHECKING:
    from ...schemas.retention import Expired

_KINDS = {"readings_days": "bare readings", "small_talk_days": "refused small talk"}


def register(commands: Commands) -> None:
    parser = commands.add("retention", "show or set how long a tenant keeps events", _retention)
    for name, what in _KINDS.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=_days,
            default=argparse.SUPPRESS,
            metavar="DAYS",
            help=f"delete {what} after this many days, or `never`",
        )
    commands.add("expire", "delete now what retention lets go", _expire)


def _days(text: str) -> int | None:
    if text != "never" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError("give a whole number of days, 1 or more, or `never`")
    return None if text == "never" else int(text)


def _retention(args: Arguments) -> None:
    given = {name: getattr(args, name) for name in _KINDS if name in args}
    with open_client(args, "say" if given else "refuse") as client:
        days = client.retention(tenant_id=args.tenant).model_dump() | given
        gone = client.set_retention(**days, tenant_id=args.tenant) if given else None
    lines = [
        f"{what}: kept for {f'{days[name]} days' if days[name] else 'ever'}"
        for name, what in _KINDS.items()
    ]
    shown = days | ({"expired": gone} if gone else {})
    emit(args, shown, lambda: "\n".join([*lines, *([_sentence(gone)] if gone else [])]))


def _expire(args: Arguments) -> None:
    with open_client(args, "refuse") as client:
        gone = client.expire(tenant_id=named_tenant(args))
    emit(args, gone, lambda: _sentence(gone))


def _sentence(gone: "Expired") -> str:
    return f"Expired: {gone.readings} readings, {gone.small_talk} messages of small talk."
