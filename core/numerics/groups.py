"""Rows that belong together: runs of equal labels, each group's best, and batches of work."""

from collections.abc import Iterator

import numpy as np

from .arrays import Bools, Floats, Ints


def run_starts(groups: Ints) -> Bools:
    """True at the first of each run of equal values."""
    fresh = np.ones(len(groups), dtype=bool)
    fresh[1:] = groups[1:] != groups[:-1]
    return fresh


def first_rows(counts: Ints) -> Ints:
    """Where each group starts when groups of `counts` (n,) rows are laid end to end."""
    return np.cumsum(counts) - counts


def best_of_each_run(groups: Ints, scores: Floats) -> Ints:
    """The index of the first greatest score in each of `groups`: 0, 1, 2 and so on, in runs."""
    greatest = np.maximum.reduceat(scores, np.flatnonzero(run_starts(groups)))
    best = np.flatnonzero(scores == greatest[groups])
    return best[run_starts(groups[best])]


def greatest_of_each(rows: Ints, values: Floats) -> Ints:
    """For each number that occurs in `rows` (p,), the index of its greatest value."""
    order = np.lexsort((values, rows))
    ranked = rows[order]
    last: Bools = np.ones(len(rows), dtype=bool)
    last[:-1] = ranked[1:] != ranked[:-1]
    return np.asarray(order[last])


def keep_least(least: Floats, winners: Ints, groups: Ints, values: Floats, names: Ints) -> None:
    """Lowers `least[group]` to each of `values` (k,) below it, and notes its name in `winners`."""
    # Of several writes to one place the last stands, so go round until none is lower.
    while len(lower := (values < least[groups]).nonzero()[0]):
        # Turning round each time keeps values that come sorted from taking a round each.
        lower = lower[::-1]
        groups, values, names = groups[lower], values[lower], names[lower]
        least[groups], winners[groups] = values, names


def components(count: int, ones: Ints, others: Ints) -> Ints:
    """A label (count,) from 0 up, equal for all that these pairs join."""
    labels = np.arange(count)
    # Union-find on all pairs at once: hang each root under a lower one, then flatten.
    while len(ones):
        labels[np.maximum(ones, others)] = np.minimum(ones, others)
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped
        ones, others = labels[ones], labels[others]
        ones, others = ones[ones != others], others[ones != others]
    return np.asarray((np.cumsum(labels == np.arange(count)) - 1)[labels])


def chunks(count: int, size: int) -> Iterator[slice]:
    """`count` items, `size` at a time."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def batches(costs: Ints, budget: int) -> Iterator[slice]:
    """Runs of items that cost at most `budget` together, or hold a single item."""
    spent = np.cumsum(costs, dtype=np.int64)
    start = 0
    while start < len(costs):
        end = int(np.searchsorted(spent, spent[start] - costs[start] + budget, side="right"))
        end = max(end, start + 1)
        yield slice(start, end)
        start = end
