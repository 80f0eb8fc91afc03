"""The only door to Blender data: reads geometry and motion, writes keys, owns the outputs."""
