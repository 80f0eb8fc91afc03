import math

import bpy

spiral = bpy.context.object.encounter.spiral  # type: ignore[union-attr]
reach = spiral.reach

spiral.radius = 0.05 * reach
spiral.turns = 1.75
spiral.phase = 0.0
spiral.ramp = 0.35
spiral.taper = 0.45
spiral.arc_height = 0.1 * reach
spiral.aim = "HOMING"
spiral.stagger = 0.004 * (spiral.hit_frame - spiral.launch_frame)
spiral.arrival = "SEQUENCE"
spiral.spread = math.tau
spiral.fan_out = math.radians(55)
spiral.wander = 0.13 * reach
spiral.radius_variation = 0.8
spiral.turns_variation = 0.9
spiral.timing_variation = 0.6
spiral.seed = 0
spiral.hit_surface = True
spiral.miss_distance = 0.04 * reach
spiral.avoid_level = True
spiral.clearance = 0.02 * reach
spiral.acceleration = 0.3
spiral.suggest(count=28, roll="BANK")
