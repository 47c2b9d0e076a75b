import frameworks  # noqa: F401  (turns tracing off)
import pytest

from memweir import Memweir


@pytest.fixture(scope="session")
def adapters_data(tmp_path_factory):
    return tmp_path_factory.mktemp("adapters")


@pytest.fixture(scope="module")
def memory(adapters_data):
    """One client for a module. Each test has a user of its own."""
    with Memweir(adapters_data) as client:
        yield client


@pytest.fixture
def user(request):
    return request.node.nodeid
