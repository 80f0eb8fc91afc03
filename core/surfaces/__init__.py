"""Floor areas under a disc, and a ball that rolls on them.

Start at `overlap`. The level's `faces` are gathered into `tiles`; each tile is one or more
`regions`, which are cut into `columns` and sorted into `layers`; a ball picks its `patches` from
those. `floor_areas` measures whole floors from the same columns. `roll` joins `roll_segments`
into a `trajectory`. With slopes, `slope_roll` steps a `ball` among its `contacts` instead.
"""
