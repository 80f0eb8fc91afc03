import pytest


def partly_once(seeds, repeated):
    """All but the first few are left to one suite."""
    return [*seeds[:repeated], *(pytest.param(s, marks=pytest.mark.once) for s in seeds[repeated:])]
