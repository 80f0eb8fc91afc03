class_name EncounterKitDistraction
extends RefCounted
## The latest thing that the player has thrown. Guards hear it where it lands.

const LONGEST_FLIGHT := 3.0
const FLIGHT_STEP := 1.0 / 24.0
## Metres back from a wall, before it drops.
const BOUNCE := 0.3
const DEEPEST := 1000.0
## In metres, and half of that behind a blocker.
const NOISE_RADIUS := 8.0
const NOISE_TIME := 1.0
## Metres over its place.
const NOISE_HEIGHT := 0.1

## On the floor.
var place := Vector3.ZERO
var lands_at := -INF

var _hand := Vector3.ZERO
var _facing := Vector3.ZERO
var _thrown_at := 0.0


func throw(world: EncounterKitWorld, hand: Vector3, facing: Vector3, time: float) -> void:
	_hand = hand
	_facing = facing
	_thrown_at = time
	lands_at = time + LONGEST_FLIGHT
	place = hand
	for index in roundi(LONGEST_FLIGHT / FLIGHT_STEP):
		var start := place
		place = EncounterKitThrowRule.point(hand, facing, (index + 1) * FLIGHT_STEP, world.body.gravity)
		var hit := world.first_solid(start, place)
		if hit:
			lands_at = time + (index + start.distance_to(hit.position) / start.distance_to(place)) * FLIGHT_STEP
			_drop(world, hit.position, hit.normal)
			return


## In the air, or where it lies.
func point_at(time: float, gravity: float) -> Vector3:
	if time >= lands_at:
		return place
	return EncounterKitThrowRule.point(_hand, _facing, time - _thrown_at, gravity)


func sounds_at(time: float) -> bool:
	return time >= lands_at and not is_over(time)


func is_over(time: float) -> bool:
	return time >= lands_at + NOISE_TIME


func _drop(world: EncounterKitWorld, struck: Vector3, normal: Vector3) -> void:
	var back := Vector3(normal.x, 0.0, normal.z).snappedf(1e-4).normalized()
	place = struck + back * BOUNCE + Vector3.UP * (-NOISE_HEIGHT if normal.y < -0.5 else NOISE_HEIGHT)
	place = world.floor_at(place, 0.0, DEEPEST).get("position", place)
