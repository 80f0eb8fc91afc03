import math

import bpy

spiral = bpy.context.object.encounter.spiral  # type: ignore[union-attr]
reach = spiral.reach

spiral.radius = 0.0
spiral.turns = 0.0
spiral.phase = 0.0
spiral.ramp = 0.1
spiral.taper = 0.4
spiral.arc_height = 0.0
spiral.aim = "LEAD"
spiral.stagger = 0.1 * (spiral.hit_frame - spiral.launch_frame)
spiral.arrival = "SEQUENCE"
spiral.spread = math.tau
spiral.fan_out = 0.0
spiral.wander = 0.0
spiral.radius_variation = 0.0
spiral.turns_variation = 0.0
spiral.timing_variation = 0.0
spiral.seed = 0
spiral.hit_surface = True
spiral.miss_distance = 0.04 * reach
spiral.avoid_level = True
spiral.clearance = 0.02 * reach
spiral.acceleration = 0.0
spiral.suggest(count=1, roll="UPRIGHT")
