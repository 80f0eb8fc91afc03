"""A rig's idle, walk and run, played by the distance that it covers."""
