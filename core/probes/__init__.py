"""Dot and cross products, and their figure."""
