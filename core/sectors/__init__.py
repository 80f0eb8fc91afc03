"""A guard's sector as it is drawn: its outline on the ground, and its solid."""
