"""`memweir mcp`."""

from .common import Arguments, Commands, open_client, scope_flag


def register(commands: Commands) -> None:
    parser = commands.add("mcp", "serve one user's memory to an MCP client, over stdio", _serve)
    parser.add_argument("--user", required=True, help="the only user that the tools can reach")
    scope_flag(parser.add_argument, "keep the tools within this scope")


def _serve(args: Arguments) -> None:
    from ..extras import needs_extra

    with needs_extra("mcp"):
        from ..adapters.mcp import build_server

    with open_client(args, "create") as client:
        build_server(client, tenant_id=args.tenant, user_id=args.user, scope=args.scope).run(
            "stdio"
        )
