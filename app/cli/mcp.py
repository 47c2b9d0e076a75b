"""`memweir mcp`."""

from .common import Arguments, Commands, open_client


def register(commands: Commands) -> None:
    parser = commands.add("mcp", "serve one user's memory to an MCP client, over stdio", _serve)
    parser.add_argument("--user", required=True, help="the only user that the tools can reach")


def _serve(args: Arguments) -> None:
    from ..extras import needs_extra

    with needs_extra("mcp"):
        from ..adapters.mcp import build_server

    with open_client(args, "create") as client:
        build_server(client, tenant_id=args.tenant, user_id=args.user).run("stdio")
