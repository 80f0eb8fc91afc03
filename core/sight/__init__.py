"""Who sees what: rays against the level, and attack sectors.

`gazes` holds the rule, and casts rays at `blockers`: `facets`, found by a `tree` or in `wedges`.
Two quicker ways give the same answers in bulk. `watch` does for fixed points over many frames, with
`tiles` and `shadows`. `floor_view` does for the drawn sector, by a `survey` along `slices`, each
with its `ground` and its `hiding` places.
"""
