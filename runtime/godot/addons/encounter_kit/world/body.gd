class_name EncounterKitBody
extends Node
## The size and abilities of the player. Chasers walk with the same body.

## A ramp is a flight of small steps, which every body must be able to take.
const LEAST_STEP := 0.1

@export_range(0.01, 2, 0.01, "or_greater", "suffix:m") var radius := 0.3
@export_range(0.01, 4, 0.01, "or_greater", "suffix:m") var height := 1.8
@export_range(0.01, 4, 0.01, "or_greater", "suffix:m") var crouch_height := 1.0
## The point that guards look and shoot at, above the feet of the standing player.
@export_range(0, 4, 0.01, "or_greater", "suffix:m") var sight_height := 1.5
@export_range(0, 20, 0.01, "or_greater", "suffix:m/s") var walk_speed := 3.0
@export_range(0, 20, 0.01, "or_greater", "suffix:m/s") var crouch_speed := 1.5
## The tallest ledge that it walks up or down.
@export_range(0, 2, 0.01, "or_greater", "suffix:m") var step_height := 0.35
@export_range(0, 90, 0.1, "degrees") var max_slope := 46.0
@export_range(0, 5, 0.01, "or_greater", "suffix:m") var jump_height := 0.0
## The longest fall that it takes. It does not walk off a higher ledge.
@export_range(0, 20, 0.01, "or_greater", "suffix:m") var max_drop := 0.0
@export_range(0.01, 50, 0.01, "or_greater", "suffix:m/s²") var gravity := 9.81


func step() -> float:
	return maxf(step_height, LEAST_STEP)


func drops() -> bool:
	return max_drop > step()


## What is left of any height on the body at `crouch`, from 0 (standing) to 1.
func crouch_factor(crouch: float) -> float:
	return lerpf(1.0, minf(crouch_height / height, 1.0), clampf(crouch, 0.0, 1.0))


## The way from `one` to `other`, seen from above.
static func on_ground(one: Vector3, other: Vector3) -> Vector3:
	return Vector3(other.x - one.x, 0.0, other.z - one.z)
