"""Game engines' axes, literals and file formats."""
