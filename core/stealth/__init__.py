"""Exposure maps, clean routes, and how hard a level is.

`exposure` counts who sees the floor's `cells`. A route is sought on a `course`, which has a layer
of floor for each stance. The `planner` searches it by `sipp` and checks the result in a `replay`;
failing that, `route` takes the `least_exposed` way. `difficulty` asks the same search for more.
"""
