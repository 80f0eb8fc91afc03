"""Exact areas of floors: whole, and under a disc."""
