"""Who sees what: rays against the level, and attack sectors."""
