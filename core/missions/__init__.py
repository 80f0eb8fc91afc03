"""What a player must do to win, and what it has done so far. An engine's run-time ports this."""
