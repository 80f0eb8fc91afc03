"""A level judged with no guards, by the measures of visibility graph analysis.

`sight` finds what each cell sees, by taking `pairs` of places away. `walks` gives the time from the
spawns, and `traffic` the share of walks through each cell. `layout_map` puts them on the `floor`.
"""
