"""A level judged with no guards, by the measures of visibility graph analysis.

`sight` finds what each cell sees: it narrows the `shafts` between `clusters` of cells, judges them
by their `probes`, and tries their `faces` on the `pairs` that are left. `walks` gives the time from
the spawns, and `traffic` the share of walks through each cell. `layout_map` puts all of them on
the `floor`.
"""
