class_name EncounterKitThrowRule
## The flight of a distraction.

const SPEED := 9.0
const PITCH := deg_to_rad(25.0)


## Where it is `seconds` after it left `hand`. `facing` is level, and of length 1.
static func point(hand: Vector3, facing: Vector3, seconds: float, gravity: float) -> Vector3:
	var rise := (SPEED * sin(PITCH) - gravity * seconds / 2.0) * seconds
	return hand + facing * SPEED * cos(PITCH) * seconds + Vector3.UP * rise
