import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from encounter_kit.core.numerics.groups import (
    batches,
    best_of_each_run,
    chunks,
    greatest_of_each,
    keep_least,
)


@given(st.integers(0, 50), st.integers(1, 60))
def test_chunks_hold_every_item_once_and_end_on_the_last(count, size):
    found = list(chunks(count, size))

    assert [item for one in found for item in range(one.start, one.stop)] == list(range(count))
    assert all(0 < one.stop - one.start <= size for one in found)


@given(st.lists(st.integers(0, 30)), st.integers(1, 40))
def test_only_a_batch_of_one_item_may_pass_the_budget(costs, budget):
    found = [costs[one] for one in batches(np.array(costs, dtype=int), budget)]

    assert [cost for batch in found for cost in batch] == costs
    assert all(len(batch) == 1 or sum(batch) <= budget for batch in found)


def test_the_best_of_a_run_is_the_first_of_its_greatest():
    runs, scores = np.array([0, 0, 0, 1, 2, 2]), np.array([1.0, 4, 4, -np.inf, 0, 2])

    assert best_of_each_run(runs, scores).tolist() == [1, 3, 5]


def test_the_greatest_and_the_least_of_unsorted_groups():
    groups, values = np.array([2, 0, 2, 0, 2]), np.array([5.0, 1.0, 7.0, 3.0, 4.0])
    least, winners = np.full(3, np.inf), np.full(3, -1)

    keep_least(least, winners, groups, values, np.arange(5))

    assert greatest_of_each(groups, values).tolist() == [3, 2]
    assert (least.tolist(), winners.tolist()) == ([1, np.inf, 4], [1, -1, 4])
