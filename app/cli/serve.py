"""`memweir serve` and `memweir token`."""

import json
import secrets
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .common import Arguments, Commands, emit, note, settings_of, table

if TYPE_CHECKING:
    from ...schemas.settings import Settings
    from ..cluster.peer_calls import Announce
    from ..http.tokens import Tokens

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_ADDRESS_FILE = "server.url"
"""Where a running server listens, so that `token create` links to it and not to the setting."""


def register(commands: Commands) -> None:
    parser = commands.add("serve", "run the projectors, the HTTP API and the console", _serve)
    parser.add_argument("--host", help="the address to listen on (default server.host)")
    parser.add_argument("--port", type=int, help="0 takes a free one (default server.port)")
    parser.add_argument("--workers", type=int, default=1, help="web processes (default 1)")
    parser.add_argument(
        "--partitions",
        metavar="0-2,5",
        help="on Kafka, hold only these partitions' users, and forward the rest (default all)",
    )
    parser.add_argument(
        "--advertise", metavar="URL", help="where other servers reach this one (default its own)"
    )

    tokens = commands.group("token", "create, list and revoke a server's tokens")
    parser = tokens.add("create", "make a token, and print it once", _create)
    parser.add_argument("name", help="whose it is; verdicts are recorded under this name")
    parser.add_argument(
        "--scopes",
        default="write,read",
        help="any of write, read, review, admin and metrics, with commas (default write,read)",
    )
    parser.add_argument("--user", help="tie it to this user")
    parser.add_argument("--all-tenants", action="store_true", help="instead of --tenant")
    tokens.add("list", "list the tokens of every tenant", _list)
    tokens.add("revoke", "end a token, at once", _revoke).add_argument("name", help="its name")


def _serve(args: Arguments) -> None:
    if args.workers < 1:
        args.parser.error("--workers must be 1 or more")
    from ...schemas.settings import ServerSettings
    from ..backend import checked

    data, settings = Path(args.data), settings_of(args)
    flags = {name: value for name in ("partitions", "advertise") if (value := getattr(args, name))}
    server = checked(ServerSettings, dict(settings.server) | flags)
    if (server.partitions or server.advertise) and not settings.kafka.bootstrap:
        args.parser.error("--partitions and --advertise need Kafka: name a broker with --kafka")
    settings = settings.model_copy(update={"server": server})
    serve(data, settings, host=args.host, port=args.port, workers=args.workers, as_json=args.json)


def serve(
    data: Path,
    settings: "Settings",
    *,
    host: str | None = None,
    port: int | None = None,
    workers: int = 1,
    as_json: bool = False,
) -> None:
    """Serve until SIGINT or SIGTERM. A first start makes a token, and prints its sign-in link."""
    from ..extras import needs_extra

    with needs_extra("server"):
        from ..http.supervisor import supervise
        from ..http.worker import work
    from ..http.tokens import Tokens

    data, host = data.expanduser().resolve(), host or settings.server.host
    with _listen(host, settings.server.port if port is None else port) as listener:
        url = _url(host, listener.getsockname()[1])

        def ready() -> None:
            # Made only now: a start that fails must not use up the one token that gets printed.
            with Tokens(data) as tokens:
                with suppress(OSError):  # A full disk must not stop reads.
                    (data / _ADDRESS_FILE).write_text(url, encoding="utf-8")
                _print_address(url, tokens.create_first(), as_json)

        announcement = _announcement(settings, host, listener.getsockname()[1])
        # Other clients keep the partitions that a directory has. A server has those it is given.
        held = settings.server.model_copy(
            update={"partitions": settings.server.partitions or "all"}
        )
        run = partial(
            work, data, settings.model_copy(update={"server": held}), listener, announcement
        )
        try:
            if workers == 1:
                run(ready)
            else:
                supervise(run, workers, ready)
        finally:
            if _served_at(data) == url:
                (data / _ADDRESS_FILE).unlink(missing_ok=True)


def _served_at(data: Path) -> str | None:
    try:
        return (data / _ADDRESS_FILE).read_text(encoding="utf-8")
    except (OSError, ValueError):
        return None


def _announcement(settings: "Settings", host: str, port: int) -> "Announce | None":
    from ..cluster.peer_calls import Announce

    server = settings.server
    if not (settings.kafka.bootstrap and (server.partitions or server.advertise)):
        return None
    url = server.advertise or _url(socket.gethostname() if host in _EVERYWHERE else host, port)
    return Announce(url=url, key=secrets.token_hex(32), partitions=server.partitions or "all")


def _listen(host: str, port: int) -> socket.socket:
    from ...schemas.errors import InvalidInputError, UnavailableError

    if not 0 <= port <= 65535:
        raise InvalidInputError("The port must be between 0 and 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        advice = "Choose another with --host or --port."
        raise UnavailableError(f"Cannot listen on {host}:{port}: {cause}. {advice}") from None
    # asyncio sets this only on sockets of its own. Without it each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(host: str, port: int) -> str:
    host = _EVERYWHERE.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _print_address(url: str, secret: str | None, as_json: bool) -> None:
    link = secret and f"{url}/#token={secret}"
    if as_json:
        print(json.dumps({"url": url, "token": secret, "link": link}), flush=True)
    elif secret:
        first = "This first start made the token `operator`, for all tenants. It is shown only now."
        print(f"Serving on {url}\n{first}\n  Token:   {secret}\n  Sign in: {link}", flush=True)
    else:
        advice = "For the console: memweir token create NAME --scopes review"
        print(f"Serving on {url}\n{advice}", flush=True)


def _store(args: Arguments, *, create: bool = False) -> "Tokens":
    from ...schemas.errors import NotFoundError
    from ..http.tokens import Tokens

    if args.url:
        args.parser.error("tokens are managed in the server's data directory: give --data, no URL")
    data = Path(args.data).expanduser()
    if not (create or data.is_dir()):
        raise NotFoundError(f"There is no data directory {data}. Name the server's with --data.")
    return Tokens(data)


def _create(args: Arguments) -> None:
    server = settings_of(args).server
    scopes = args.scopes.replace(",", " ").split()
    tenant = None if args.all_tenants else args.tenant
    with _store(args, create=True) as tokens:
        secret = tokens.create(args.name, scopes, tenant, args.user)
        token = tokens.find(secret)
    emit(args, {**(token.model_dump() if token else {}), "token": secret}, lambda: secret)
    if not args.json:
        note("Keep it now: only its hash is stored.")
        if {"review", "admin"}.intersection(scopes):
            url = _served_at(Path(args.data).expanduser()) or _url(server.host, server.port)
            note(f"Sign in: {url}/#token={secret}")


def _list(args: Arguments) -> None:
    with _store(args) as tokens:
        live = tokens.live()
    rows = [
        (
            token.name,
            token.tenant_id or "(all)",
            token.user_id or "(all)",
            ",".join(token.scopes),
            f"{token.created_at:%Y-%m-%d}",
            f"{token.used_at:%Y-%m-%d %H:%M} UTC" if token.used_at else "never",
        )
        for token in live
    ]
    emit(args, live, lambda: table(("NAME", "TENANT", "USER", "SCOPES", "CREATED", "USED"), rows))


def _revoke(args: Arguments) -> None:
    with _store(args) as tokens:
        tokens.revoke(args.name)
    emit(args, {"revoked": args.name}, lambda: f"Revoked {args.name}.")
