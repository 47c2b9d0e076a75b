"""How the workers' group shares out a topic's partitions."""

from hypothesis import given
from hypothesis import strategies as st

from memweir.streams.runners.kafka.worker.assignor import share_out

HELD = st.dictionaries(
    st.sampled_from("abcde"), st.lists(st.integers(0, 12), unique=True), min_size=1
)


@given(st.integers(1, 12), HELD, st.booleans())
def test_each_partition_has_one_reader_whatever_the_members_believe(count, held, whole):
    shares = share_out(count, held, whole)
    assert sorted(number for share in shares.values() for number in share) == list(range(count))
    sizes = sorted(map(len, shares.values()))
    assert sizes[-1] == count if whole else sizes[-1] - sizes[0] <= 1


def test_a_join_or_a_death_moves_only_what_must_move():
    joined = share_out(6, {"a": [], "b": [0, 1, 2], "c": [3, 4, 5]})
    assert joined == {"a": [2, 5], "b": [0, 1], "c": [3, 4]}
    assert share_out(6, {"a": [2, 5], "c": [3, 4]}) == {"a": [2, 5, 0], "c": [3, 4, 1]}
    assert share_out(2, {"a": [], "b": [0, 1]}, whole=True) == {"a": [], "b": [0, 1]}
