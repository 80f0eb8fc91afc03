"""The walkable floor, and the shortest walks over it.

`floor_search` finds the `floor`: a `heightfield` on a `grid`, joined by `steps`, less what lacks
`clearance`.
"""
