"""The stories in the YAML files, on both logs. They are model-labelled."""

from pathlib import Path

import pytest
import stories
from clients import WAYS

SCENARIOS = {
    f"{path.stem}: {name}": steps
    for path in sorted(Path(__file__).parent.glob("*.yaml"))
    for name, steps in stories.load(path).items()
}


@pytest.fixture(scope="module", params=["embedded", "kafka"])
def client(request, tmp_path_factory):
    with WAYS[request.param](tmp_path_factory.mktemp("data"), request) as opened:
        yield opened


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(client, name):
    stories.play(client, SCENARIOS[name])
