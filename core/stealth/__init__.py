"""Exposure maps, clean routes, and how hard a level is.

`exposure` counts who sees the floor's `cells`. A route is sought on a `course`, which has a layer
of floor for each stance, through the `stages` that the `itinerary` picks from the states that a
player can reach. The `planner` searches it by `sipp` and checks the result in a `replay`; failing
that, the `router` takes the `least_exposed` way. `margins` asks the same search for more.
"""
