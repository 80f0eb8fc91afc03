"""What every map of the floor shares: its mesh, its overlay and its legend."""
