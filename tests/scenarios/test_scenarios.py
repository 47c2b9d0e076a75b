"""The stories in the YAML files. They are model-labelled."""

from pathlib import Path

import pytest
import stories
from clients import WAYS

SCENARIOS = {
    f"{path.stem}: {name}": steps
    for path in sorted(Path(__file__).parent.glob("*.yaml"))
    for name, steps in stories.load(path).items()
}
# The others try wordings, which are read in the same way on both logs.
ON_KAFKA = [name for name in SCENARIOS if name.startswith(("core", "governance", "conversation"))]


@pytest.fixture(scope="module")
def embedded(request, tmp_path_factory):
    with WAYS["embedded"](tmp_path_factory.mktemp("data"), request) as opened:
        yield opened


@pytest.fixture(scope="module")
def kafka(request, tmp_path_factory):
    with WAYS["kafka"](tmp_path_factory.mktemp("data"), request) as opened:
        yield opened


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(embedded, name):
    stories.play(embedded, SCENARIOS[name])


@pytest.mark.parametrize("name", ON_KAFKA)
def test_scenario_on_kafka(kafka, name):
    stories.play(kafka, SCENARIOS[name])
