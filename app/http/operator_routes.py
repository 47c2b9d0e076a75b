"""The routes that see every tenant. Each needs the admin scope on a token for all tenants."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from ...schemas.errors import InvalidInputError
from ...schemas.policy import GatePolicy
from ...schemas.reports import ErasureMarker, Replayed, Status, Table
from ...schemas.retention import Expired, Retention
from .. import calls
from ..ipc.owner import unusable
from . import shapes
from .service import Service, Serving, needs

router = APIRouter(tags=["operators"], dependencies=[needs("admin", everyone=True)])

_DOWNLOAD = "download-"
_ABANDONED_SECONDS = 3600
_BYTES = "application/octet-stream"
_FILE: dict[int | str, dict[str, Any]] = {200: {"content": {_BYTES: {}}}}


@router.get("/v1/status")
async def status(service: Serving) -> Status:
    """Counts, lag, dead letters, and anything that holds a stage up."""
    return await service.read(calls.Status())


@router.get("/v1/digest")
async def digest(service: Serving) -> calls.StoresDigest:
    """A hash of what the three stores hold."""
    return await service.perform(calls.Digest())


@router.get("/v1/policy")
async def policy(service: Serving, call: Annotated[calls.Policy, Query()]) -> GatePolicy:
    """The general gate policy, or the one in force for a tenant."""
    return await service.read(call)


@router.get("/v1/erasures")
async def erasures(service: Serving) -> list[ErasureMarker]:
    """Every erasure, as the log remembers it: hashes, and no names."""
    return await service.perform(calls.Erasures())


@router.get("/v1/retention")
async def retention(service: Serving, call: Annotated[calls.GetRetention, Query()]) -> Retention:
    """How long a tenant keeps bare readings and refused small talk."""
    return await service.perform(call)


@router.post("/v1/retention")
async def set_retention(service: Serving, call: calls.SetRetention) -> Expired:
    """Replace a tenant's retention, and delete what is older."""
    return await service.perform(call)


@router.post("/v1/expire")
async def expire(service: Serving, call: calls.Expire) -> Expired:
    """Delete now what retention lets go, in every tenant or one."""
    return await service.perform(call)


@router.post("/v1/sql")
async def sql(service: Serving, call: calls.Sql) -> Table:
    """Run a read-only query over every tenant's tables, or one tenant's."""
    return await service.perform(call)


@router.post("/v1/replay")
async def replay(service: Serving, call: calls.Replay) -> Replayed:
    """Rebuild the stores from the log; or verify them, try a policy, reread, or re-embed."""
    # An encoder's name may be a folder, and no caller chooses what the server opens.
    model = service.settings.embedder.model
    if call.reembed not in (False, True, model):
        raise InvalidInputError(f"reembed: a server only moves to its embedder.model, {model}.")
    return await service.perform(call)


@router.get("/v1/snapshot", response_class=StreamingResponse, responses=_FILE)
async def snapshot(
    service: Serving, query: Annotated[shapes.SnapshotQuery, Query()]
) -> StreamingResponse:
    """Download the analysts' tables, as a DuckDB file or a zip of Parquet files."""

    def write(path: Path) -> dict[str, str]:
        if query.format == "duckdb":
            service.backend.call(calls.Snapshot(path=str(path), tenant_id=query.tenant_id))
        else:
            tables = str(path.with_suffix(""))
            service.backend.call(calls.Snapshot(path=tables, tenant_id=query.tenant_id))
            shutil.make_archive(tables, "zip", tables)
        return {}

    name = "memweir.duckdb" if query.format == "duckdb" else "memweir.zip"
    return await service.wait(download, service, name, write)


@router.get("/v1/backup", response_class=StreamingResponse, responses=_FILE)
async def backup(service: Serving) -> StreamingResponse:
    """Download a backup of the log, for `memweir restore`."""

    def write(path: Path) -> dict[str, str]:
        return {shapes.RECORDS_HEADER: str(service.backend.call(calls.Backup(path=str(path))))}

    return await service.wait(download, service, "memweir.backup", write)


def download(
    service: Service, name: str, write: Callable[[Path], dict[str, str]]
) -> StreamingResponse:
    """The file is unlinked before it is sent, so no copy outlives the request."""
    try:
        with tempfile.TemporaryDirectory(
            prefix=_DOWNLOAD, dir=service.directory, ignore_cleanup_errors=True
        ) as folder:
            headers = write(path := Path(folder, name))
            file = path.open("rb")
    except OSError as error:
        raise unusable(service.directory, error) from error
    headers["Content-Length"] = str(os.fstat(file.fileno()).st_size)
    headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return StreamingResponse(_chunks(file), headers=headers, media_type=_BYTES)


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(1024**2):
            yield chunk


def sweep_downloads(directory: Path) -> None:
    """Remove what a crash left of a download, which an erasure would not reach."""
    for folder in directory.glob(f"{_DOWNLOAD}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder)
