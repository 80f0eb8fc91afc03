"""Reads the level, motion and actors out of Blender, as core takes them."""
