"""The queries, bodies and answers of /v1 that differ from the calls behind them."""

from typing import Literal

from pydantic import Field

from ...schemas.base import Input, Model
from ...schemas.event import Name
from ..calls import OfAnyTenant

BULK_PATH = "/v1/bulk"
MAX_BULK_LINES = 10_000
RECORDS_HEADER = "Memweir-Records"


class SnapshotQuery(OfAnyTenant):
    format: Literal["duckdb", "parquet"] = "duckdb"


class Tickets(Input):
    tickets: list[Name] = Field(max_length=MAX_BULK_LINES)


class BadLine(Model):
    line: int
    detail: str


class Published(Model):
    """Each line that is not blank has a ticket. The invalid ones are kept as dead letters."""

    tickets: list[str]
    invalid: list[BadLine]
