"""The one `Analysis`, through which buttons and Live share all that has been worked out."""

from functools import cache

from ...core.stealth.analysis import Analysis
from ..scene import changes


@cache
def analysis() -> Analysis:
    return Analysis()


# It holds no Blender data, so an undo need not empty it.
changes.forget_on_load(analysis.cache_clear, on_undo=False)
