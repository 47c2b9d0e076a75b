from journals import policy, said

from memweir.projections.rows import Rows


def test_an_intent_links_to_the_signals_and_intents_it_depends_on():
    rows = Rows()
    rows.add(0, said("ana", "e", policy('outside_temp > 28 and when "I lock the door"')))
    assert [(edge.label, edge.target_id) for edge in rows.edges] == [
        ("depends_on", "signal:outside_temp"),
        ("depends_on", "intent:set_lock"),
    ]
