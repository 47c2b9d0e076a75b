import uuid

import pytest
from browser import chromium, installed
from server import running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One for most tests, which keep apart by tenant."""
    with running(tmp_path_factory.mktemp("service")) as started:
        yield started


@pytest.fixture
def tenant():
    return f"tenant-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def client(server, tenant):
    """The tenant's admin."""
    return server.client(server.token("admin", tenant=tenant))


@pytest.fixture(scope="module")
def browser():
    if not installed():
        pytest.skip("Chromium is not installed")
    with chromium() as launched:
        yield launched
