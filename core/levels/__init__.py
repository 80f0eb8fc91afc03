"""Walkable floor, exposure and routes.

`survey` finds the `floor`: `footholds` on a `grid`, joined by `steps`, less what lacks `clearance`.
`exposure` counts who sees its `cells`. `route` sets a `course`, searches it by `safe_spells` or
else for the `least_exposed` way, and straightens the result in `walks`. `plan` draws it all.
"""
