"""Previewing, baking and directing the flights of a volley."""
