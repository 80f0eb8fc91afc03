"""Check Level: all that is wrong with a level, as a list of findings."""
