"""A Kafka log of one partition, whose workers the test steps."""

from contextlib import closing

import pytest
from broker import kafka_settings
from kafka_rig import Rig


@pytest.fixture
def rig(broker, tmp_path):
    with closing(Rig(kafka_settings(broker, partitions=1), tmp_path)) as opened:
        yield opened
