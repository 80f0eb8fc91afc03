import math

import bpy

spiral = bpy.context.object.encounter.spiral  # type: ignore[union-attr]

spiral.radius = 0.05 * spiral.reach
spiral.turns = 1.75
spiral.phase = 0.0
spiral.ramp = 0.35
spiral.taper = 0.45
spiral.arc_height = 0.1 * spiral.reach
spiral.aim = "HOMING"
spiral.count = 28
spiral.stagger = 0.004 * (spiral.hit_frame - spiral.launch_frame)
spiral.arrival = "SEQUENCE"
spiral.spread = math.tau
spiral.fan_out = math.radians(55)
spiral.wander = 0.13 * spiral.reach
spiral.radius_variation = 0.8
spiral.turns_variation = 0.9
spiral.timing_variation = 0.6
spiral.seed = 0
spiral.acceleration = 0.3
spiral.roll = "BANK"
spiral.spin = 2.0
spiral.trail_length = 0.45
