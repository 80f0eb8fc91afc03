"""Spiral curves, and the volleys that fly them."""

from ..feature import Feature

FEATURE = Feature()
