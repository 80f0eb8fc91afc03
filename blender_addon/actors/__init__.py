"""Patrols, chasers, turrets and the player."""

from ..feature import Feature

FEATURE = Feature()
