"""Walkable floor, exposure and routes."""
