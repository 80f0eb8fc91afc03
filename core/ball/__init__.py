"""Balls that roll on the level, and hit each other."""
