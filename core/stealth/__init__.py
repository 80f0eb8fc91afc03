"""Exposure maps and unseen routes.

`exposure` counts who sees the floor's `cells`. `route` sets a `course`, searches it by `sipp` or
else for the `least_exposed` way, and straightens the result in `walks`.
"""
