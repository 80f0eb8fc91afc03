import math

import bpy

spiral = bpy.context.object.encounter.spiral  # type: ignore[union-attr]

spiral.radius = 0.0
spiral.turns = 0.0
spiral.phase = 0.0
spiral.ramp = 0.1
spiral.taper = 0.4
spiral.arc_height = 0.45 * spiral.reach
spiral.aim = "LEAD"
spiral.count = 5
spiral.stagger = 0.12 * (spiral.hit_frame - spiral.launch_frame)
spiral.arrival = "SEQUENCE"
spiral.spread = math.tau
spiral.fan_out = math.radians(9)
spiral.wander = 0.0
spiral.radius_variation = 0.5
spiral.turns_variation = 0.0
spiral.timing_variation = 0.0
spiral.seed = 0
spiral.acceleration = 0.0
spiral.roll = "UPRIGHT"
spiral.spin = 2.0
spiral.trail_length = 0.3
