"""The level's triangles over time, and ray casts against them."""
