class_name EncounterKitTurret
extends Node
## Turns to the player while its actor has spotted and sees them, and fires.

## It holds its fire until it has turned this near to its aim.
const ON_TARGET := deg_to_rad(0.5)
const SAME_TIME := 1e-9

@export var enabled := true
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var cooldown := 0.5
@export_range(0.01, 200, 0.01, "or_greater", "suffix:m/s") var bullet_speed := 50.0
## 0 turns at once.
@export_range(0, 1080, 1, "or_greater", "suffix:°/s") var turn_rate := 0.0
## Aims at where a moving player will be.
@export var use_lead := false
## From the eye to where a bullet appears.
@export_range(0, 5, 0.01, "or_greater", "suffix:m") var muzzle_distance := 1.0
@export_range(0, 30, 0.01, "or_greater", "suffix:s") var lifetime := 10.0
## A bullet ends this far outside the encounter's extent and its turret, along X or Z.
@export_range(0, 1000, 1, "or_greater", "suffix:m") var bounds := 250.0

var _ready_at := 0.0


## Turns `actor`, and says whether it fires now.
func track(actor: EncounterKitActor, target: EncounterKitTarget, time: float, delta: float) -> bool:
	var wanted := EncounterKitActor.heading_of(aim(actor.eye(), target))
	var most := EncounterKitActor.radians_a_second(turn_rate) * delta
	if not actor.turn_to(wanted, most, ON_TARGET) or _ready_at > time + SAME_TIME:
		return false
	# One that fires as soon as it can keeps the part of a step by which it was late.
	var has_kept_up := _ready_at > time - delta + SAME_TIME
	_ready_at = (_ready_at if has_kept_up else time) + maxf(cooldown, delta)
	return true


func aim(eye: Vector3, target: EncounterKitTarget) -> Vector3:
	var point := target.sight_point
	# A point on or above the top of the head could only be grazed.
	point.y = minf(point.y, target.feet.y + target.height - target.low_centre() / 2.0)
	if use_lead:
		return EncounterKitLeadRule.aim(point - eye, target.velocity, bullet_speed, muzzle_distance)
	return point - eye
