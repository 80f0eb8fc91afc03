"""What chasers need to find their way."""

from .wavefront import Wavefront

__all__ = ["STALE_SHARE", "Wavefront"]

# The way to an earlier goal serves while the goal has moved less than this share of its length.
STALE_SHARE = 0.3
