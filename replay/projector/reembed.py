"""Move recall's vectors to the encoder that the log's latest `reembed` command names."""

from collections.abc import Callable, Collection

from ...language.model.encoder import load_encoder
from ...language.model.vectors import quantize
from ...projections.contract import ClaimKey
from ...projections.rows import Rows, VectorRow
from ...schemas.ids import EVERYONE
from ...schemas.record import Record
from ...schemas.settings import EmbedderSettings
from ...schemas.topics import DECISIONS
from ...streams.log.sqlite import SqliteLog

Donor = Callable[[Collection[ClaimKey]], list[VectorRow]]
"""Gives the vectors that an earlier store set already has for some claims."""


def commanded(record: Record) -> str | None:
    command = record.command
    return command.encoder if command and command.command == "reembed" else None


def logged_encoder(journal: SqliteLog) -> str | None:
    """Every partition gets the command, so the first speaks for all."""
    latest = None
    for entry in journal.owned(DECISIONS, EVERYONE):
        if entry.position.partition == 0 and entry.value:
            record = Record.decode(entry.value)
            latest = latest if record.refusal else commanded(record) or latest
    return latest


def reembed(rows: Rows, encoder: str, settings: EmbedderSettings, donor: Donor | None) -> None:
    """Replace each vector of another encoder. The model is loaded only if the donor lacks one."""
    stale = {row[:3]: at for at, row in enumerate(rows.vectors) if row.encoder != encoder}
    if stale and donor:
        for row in donor([(owner, claim_id) for owner, _, claim_id in stale]):
            if row.encoder == encoder and (at := stale.pop(row[:3], None)) is not None:
                rows.vectors[at] = rows.vectors[at]._replace(vector=row.vector, encoder=encoder)
    if stale:
        texts = {(c.owner, c.offset, c.candidate.id): c.candidate.text for c in rows.claims}
        vectors = load_encoder(settings, encoder).embed([texts[key] for key in stale])
        for at, vector in zip(stale.values(), vectors, strict=True):
            rows.vectors[at] = rows.vectors[at]._replace(vector=quantize(vector), encoder=encoder)
