"""Walks over the floor, its storeys, and what stands in the way."""
