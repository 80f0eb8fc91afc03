"""The body, and how it moves through the level."""
