"""A ball that rolls on the level."""
