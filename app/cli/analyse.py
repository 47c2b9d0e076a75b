"""The analyst's commands."""

import csv
import json
import sys

from .common import Arguments, Commands, emit, named_tenant, open_client, table

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def register(commands: Commands) -> None:
    parser = commands.add("sql", "run a read-only query", _sql)
    parser.add_argument("query", help="over events, memories, policies, decisions, dead_letters")
    parser.add_argument("--csv", action="store_true", help="print CSV")
    parser = commands.add("snapshot", "write the tables for a plain DuckDB client", _snapshot)
    parser.add_argument("path", help="a new .duckdb file, or a new folder for Parquet files")


def _cell(value: object) -> object:
    nested = isinstance(value, list | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if nested else value


def _inert(value: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    formula = isinstance(value, str) and value.lstrip(" \n").startswith(_FORMULA_STARTS)
    return f"'{value}" if formula else value


def _sql(args: Arguments) -> None:
    if args.csv and args.json:
        args.parser.error("give --csv or --json, not both")
    with open_client(args) as client:
        rows = client.sql(args.query, tenant_id=named_tenant(args))
    header = list(rows[0]) if rows else []
    cells = [[_cell(value) for value in row.values()] for row in rows]
    if not args.csv:
        emit(args, rows, lambda: table(header, cells) if rows else "(no rows)")
    elif rows:
        lines = ([_inert(cell) for cell in line] for line in [header, *cells])
        csv.writer(sys.stdout).writerows(lines)


def _snapshot(args: Arguments) -> None:
    with open_client(args, "refuse") as client:
        client.snapshot(args.path, tenant_id=named_tenant(args))
    emit(args, {"path": args.path}, lambda: f"Wrote {args.path}.")
