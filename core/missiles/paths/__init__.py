"""Where and when each missile flies."""
