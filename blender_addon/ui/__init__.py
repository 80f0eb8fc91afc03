"""What the settings, operators and panels of every feature are built from."""
