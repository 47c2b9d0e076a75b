import os

import pytest
from broker import broker  # noqa: F401
from hypothesis import HealthCheck, settings

from memweir import Memweir

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A developer's own settings must not reach the tests, or point them at real data.
for name in list(os.environ):
    if name.startswith("MEMWEIR_") and not name.startswith(("MEMWEIR_TEST_", "MEMWEIR_EMBEDDER_")):
        del os.environ[name]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip fails in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def state_home(tmp_path_factory):
    """The tests' erasure registers stay out of the developer's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def memory(tmp_path):
    """An embedded client on a directory of its own."""
    with Memweir(tmp_path / "data") as client:
        yield client
