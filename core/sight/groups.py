"""The least value of each group, without sorting."""

from ..arrays import Floats, Ints


def keep_least(least: Floats, winners: Ints, groups: Ints, values: Floats, names: Ints) -> None:
    """Lowers `least[group]` to each of `values` (k,) below it, and notes its name in `winners`."""
    # Of several writes to one place the last stands, so go round until none is lower.
    while len(lower := (values < least[groups]).nonzero()[0]):
        # Turning round each time keeps values that come sorted from taking a round each.
        lower = lower[::-1]
        groups, values, names = groups[lower], values[lower], names[lower]
        least[groups], winners[groups] = values, names
