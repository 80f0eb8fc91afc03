"""Game engines' axes, rotations and literals."""
