"""Where flights meet the level, and the ways round it."""
