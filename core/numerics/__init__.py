"""Arrays, groups, rotations, splines and triangles, in batches."""
