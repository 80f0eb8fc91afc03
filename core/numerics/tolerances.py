"""How near counts as equal, in the level, the controller, perception and routes."""

TINY = 1e-30  # keeps a quotient finite where an edge has no length

# Rounding in float64.
SAME_TIME = 1e-9  # seconds
TIE = 1e-9  # a way must be shorter by this much to count, or rounding would reopen every tie
ON_EDGE = 1e-9  # metres, or a share of a triangle, by which a point on its edge may fall outside
ROUNDING = 1e-7  # frames and metres along a walk

# Blender hands over settings and points in float32.
SLACK = 1e-6  # on a setting's limit, which is inclusive
SAME_POINT = 1e-6  # metres
RADIUS_SLACK = 1e-5  # metres; a cell exactly one radius from a wall stays
SEAM = 2e-5  # metres by which a triangle is widened, so that no ray slips between two that meet
HEIGHT_SLACK = 1e-4  # metres by which a 1.8 m gap, or a 0.35 m step, may be off
CULL_SLACK = 1e-4  # a share by which a whole tile must clear a limit to be judged at once

TOUCH = 1e-3  # metres of overlap with a wall that count as touching it
UPRIGHT = 1e-3  # a normal with less than this along Z is a wall's, whatever the slope limit
