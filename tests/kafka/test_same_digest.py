"""Any history gives the same memory on Kafka as on the embedded log."""

from contextlib import closing

import pytest
from broker import kafka_settings
from client.test_invariants import histories, run
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from kafka_rig import Rig, working

from memweir import Memweir
from memweir.language.model.encoder import Encoder
from memweir.streams.runners import driver, snapshots


@settings(max_examples=2, phases=[Phase.generate])  # Shrinking would take minutes.
@given(
    histories,
    st.sets(st.tuples(st.just("redeliver"), st.integers(0, 30)), min_size=2, max_size=8),
    st.tuples(st.just("restart"), st.integers(0, 5)),
)
def test_handovers_redelivery_and_restarts_change_nothing_and_the_topics_restore_it(
    broker, tmp_path_factory, history, redeliveries, restart
):
    expected = run(history, tmp_path_factory.mktemp("embedded"))
    folder, config = tmp_path_factory.mktemp("kafka"), kafka_settings(broker, partitions=1)
    with pytest.MonkeyPatch.context() as patch, closing(Rig(config, folder)) as rig:
        patch.setattr(driver, "FIRST_SAVE", 2)
        patch.setattr(driver, "SAVE_EVERY", 1)
        patch.setattr(snapshots, "PAGE_RECORDS", 1)
        with working(rig.worker("one"), rig.worker("other")):
            assert run(history, folder, config, {*redeliveries, restart}) == expected
        patch.setattr(Encoder, "stream", lambda *_: pytest.fail("replay called the model"))
        with Memweir(folder / "rebuilt", config=config) as rebuilt:
            assert rebuilt.digest() == expected[0]
