"""Writes a bake in one piece, owns its outputs, and knows when it is out of date."""
