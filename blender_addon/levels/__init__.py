"""Exposure maps, routes and plans."""

from ..feature import Feature

FEATURE = Feature()
