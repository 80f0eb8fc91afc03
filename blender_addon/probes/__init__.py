"""The vector probe."""

from ..feature import Feature

FEATURE = Feature()
