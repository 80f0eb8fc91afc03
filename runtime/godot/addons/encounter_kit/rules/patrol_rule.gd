class_name EncounterKitPatrolRule
## Where a patrol is, and which way it looks, after a given time on its round.

## In m/s. A slower patrol stands.
const SLOWEST := 1e-3
## One step of the simulation. A shorter pause is none.
const SHORTEST_PAUSE := 1.0 / 60.0
const SAME_TIME := 1e-9
## In radians. A turn this near to a half turn goes to the right.
const HALF_TURN_SLACK := 1e-6


## `legs` are as in the export: one or more, each with start, end, facing, length and pauses.
static func timetable(legs: Array, speed: float, pause: float) -> Timetable:
	var table := Timetable.new()
	for leg: Dictionary in legs:
		var end := _vector(leg.end)
		if leg.length > 0.0:
			table.walks = speed >= SLOWEST
			table.add(_vector(leg.start), end, _vector(leg.facing), leg.length / maxf(speed, SLOWEST))
		if leg.pauses and pause >= SHORTEST_PAUSE:
			table.add(end, end, _vector(leg.facing), pause, true)
	if table.period == 0.0:
		table.add(_vector(legs[0].end), _vector(legs[0].end), _vector(legs[0].facing), 1.0, true)
	return table


## After `clock` seconds. `start` is the share of the round that had passed at 0.
static func at(table: Timetable, clock: float, start := 0.0) -> Post:
	var time := fposmod(start * table.period + (clock if table.walks else 0.0), table.period)
	var index := table.times.bsearch(time + SAME_TIME, false) - 1
	var elapsed := time - table.times[index]
	var post := Post.new()
	post.feet = table.starts[index].lerp(table.ends[index], elapsed / table.durations[index])
	post.facing = table.facings[index]
	post.stood = elapsed * table.stands[index] if table.walks else clock
	return post


## `facing` after it has `stood` for so long and looked from side to side, to its left first.
static func swept(facing: Vector3, stood: float, sweep_angle: float, sweep_period: float) -> Vector3:
	var swing := sin(TAU * stood / maxf(sweep_period, SHORTEST_PAUSE))
	return facing.rotated(Vector3.UP, sweep_angle / 2.0 * swing)


## `facing`, turned about the vertical towards `wanted` by at most `most` radians.
static func turned_towards(facing: Vector3, wanted: Vector3, most: float) -> Vector3:
	var turn := shortest_turn(atan2(facing.x, facing.z), atan2(wanted.x, wanted.z))
	return facing.rotated(Vector3.UP, clampf(turn, -most, most))


## From one heading to another, in radians to the left.
static func shortest_turn(heading: float, wanted: float) -> float:
	var turn := angle_difference(heading, wanted)
	return turn - TAU if turn > PI - HALF_TURN_SLACK else turn


static func _vector(record: Dictionary) -> Vector3:
	return Vector3(record.x, record.y, record.z)


class Post:
	var feet: Vector3
	var facing: Vector3
	## Seconds for which it has stood here, or 0 while it walks.
	var stood: float


## One round, as stretches on which it either walks straight or stands.
class Timetable:
	var period := 0.0
	var walks := false
	var times := PackedFloat64Array()
	var durations := PackedFloat64Array()
	var starts := PackedVector3Array()
	var ends := PackedVector3Array()
	var facings := PackedVector3Array()
	var stands := PackedByteArray()

	func add(from: Vector3, to: Vector3, facing: Vector3, seconds: float, still := false) -> void:
		times.append(period)
		durations.append(seconds)
		starts.append(from)
		ends.append(to)
		facings.append(facing)
		stands.append(int(still))
		period += seconds
