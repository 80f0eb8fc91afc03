class_name EncounterKitRide
extends RefCounted
## A chaser's way from one landing of a lift to another.

enum Phase { NONE, WAITING, BOARDING, RIDING, LEAVING }

## Metres.
const THERE := 0.08
## Of the step height, by which a deck that is docked may miss the floor.
const STEP_SHARE := 0.85

var phase := Phase.NONE

var _trip := {}


## `trip` is one of EncounterKitFloor's rides.
func begin(trip: Dictionary) -> void:
	_trip = trip.duplicate()
	phase = Phase.WAITING


## Where to head for now. The ride is over once it is ashore, or if the lift has been freed.
func aim(world: EncounterKitWorld, feet: Vector3, speed: float, time: float) -> Vector3:
	var deck: EncounterKitMover = world.decks.get(_trip.deck)
	if not deck:
		phase = Phase.NONE
		return feet
	var landing: Dictionary = _trip.on if phase <= Phase.BOARDING else _trip.off
	var space := world.navigation.global_transform
	var ashore: Vector3 = space * landing.ashore
	var first: Vector3 = space * landing.spot
	var spot := deck.move_at(time) * first
	var later := deck.move_at(time + _gap(spot, ashore) / maxf(speed, THERE)) * first
	var is_docked := _is_docked(spot, ashore, landing.reach, world.body)
	var stays := is_docked and _is_docked(later, ashore, landing.reach, world.body)
	var is_on_spot := _gap(feet, spot) < THERE
	var is_aboard := absf(spot.y - feet.y) < THERE
	if phase == Phase.WAITING and stays:
		phase = Phase.BOARDING
	elif phase == Phase.BOARDING and is_on_spot:
		phase = Phase.RIDING
	elif phase == Phase.RIDING and stays and is_on_spot:
		phase = Phase.LEAVING
	elif phase == Phase.LEAVING and _gap(feet, ashore) < THERE:
		phase = Phase.NONE
	elif phase == Phase.BOARDING and not (is_docked or is_aboard):  # it has left too soon
		phase = Phase.WAITING
	elif phase == Phase.LEAVING and not is_docked and is_aboard:
		phase = Phase.RIDING
	return spot if phase == Phase.BOARDING or phase == Phase.RIDING else ashore


static func _is_docked(spot: Vector3, ashore: Vector3, reach: float, body: EncounterKitBody) -> bool:
	var is_level := absf(spot.y - ashore.y) <= STEP_SHARE * body.step()
	return is_level and _gap(spot, ashore) <= reach + EncounterKitWorld.TOUCH


static func _gap(one: Vector3, other: Vector3) -> float:
	return EncounterKitBody.on_ground(one, other).length()
