"""Run an analyst's query where it can change nothing and reach no file."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb

from ...schemas.errors import InvalidInputError
from ..stores.tables import CONFIG
from .views import TABLES

SECONDS = 30.0
RESULT_BYTES = 256 << 20

Params = Sequence[object] | Mapping[str, object] | None

_LIMITS = {"memory_limit": "256MB", "temp_directory": "", "python_enable_replacements": False}
_READS = duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN
_TOO_MUCH = "Narrow the query, or run it on a `memweir snapshot` with your own DuckDB."


def query(path: Path, sql: str, params: Params, zone: str) -> list[dict[str, Any]]:
    if isinstance(params, str | bytes) or not isinstance(params, Sequence | Mapping | None):
        raise InvalidInputError("params must be a list (for ?) or a dict (for $name).")
    with duckdb.connect(path, read_only=True, config=CONFIG | _LIMITS) as db:
        db.execute("SET TimeZone = ?", [zone])
        db.execute(
            f"""SET enable_progress_bar = false; SET max_execution_time = {int(SECONDS * 1000)};
            SET enable_external_access = false; SET lock_configuration = true"""
        )
        try:
            statements = db.extract_statements(sql)
            if len(statements) != 1 or statements[0].type not in _READS:
                raise InvalidInputError(
                    f"sql is read-only, and takes one SELECT over {', '.join(TABLES)}. "
                    "A PIVOT counts as one only if it lists its values with IN."
                )
            return _rows(db.execute(statements[0], params))
        except duckdb.InterruptException:
            raise InvalidInputError(f"The query ran over {SECONDS:g} s. {_TOO_MUCH}") from None
        except duckdb.OutOfMemoryException:
            raise InvalidInputError(f"The query needs too much memory. {_TOO_MUCH}") from None
        except duckdb.PermissionException:
            raise InvalidInputError("sql cannot read or write files.") from None
        except (duckdb.Error, TypeError, UnicodeError, OverflowError) as error:
            raise InvalidInputError(f"The query failed. {error}") from None


def _rows(result: duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    names: list[str] = []
    for name, *_ in result.description:
        unique, repeats = name, 0
        while unique in names:
            repeats += 1
            unique = f"{name}_{repeats}"
        names.append(unique)
    rows: list[dict[str, Any]] = []
    size = 0
    while page := result.fetchmany(1000):
        rows.extend(dict(zip(names, values, strict=True)) for values in page)
        size += len(page) * sys.getsizeof(rows[-1])
        size += sum(sys.getsizeof(value) for values in page for value in values)
        if size > RESULT_BYTES:
            raise InvalidInputError(f"The result is over {RESULT_BYTES >> 20} MB. {_TOO_MUCH}")
    return rows
