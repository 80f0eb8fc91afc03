"""Engine coordinates and export."""

from ..feature import Feature

FEATURE = Feature()
