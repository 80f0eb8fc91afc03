"""Which states of a mission can be reached, and won from, with no guards about."""
