class_name EncounterKitSpiralRule
## A helix about the way from launch to target, pinched to a point at both ends.
## Angles are radians. Progress runs from 0 to 1, and sets the shape but not the pace.

const SHORTEST_RAMP := 0.01
## Nearer to the vertical than this, a heading has no bearing.
const VERTICAL := 1e-5
const PACE_STEPS := 512


## A place on the spiral about the straight line from `start` to `end`.
static func point(
	start: Vector3, end: Vector3, progress: float,
	radius: float, turns: float, phase: float, ramp: float, taper: float
) -> Vector3:
	var heading := (end - start).normalized()
	var side := right_of(heading)
	var away := offset(progress, radius, turns, phase, ramp, taper)
	return start.lerp(end, progress) + side * away.x + heading.cross(side) * away.y


## The progress at which `share` of the path's length is flown, for ends `distance` apart.
static func progress_at(
	share: float, distance: float, radius: float, turns: float, ramp: float, taper: float
) -> float:
	var flown := PackedFloat64Array([0.0])
	var before := Vector2.ZERO
	for step in range(1, PACE_STEPS + 1):
		var away := offset(float(step) / PACE_STEPS, radius, turns, 0.0, ramp, taper)
		flown.append(flown[-1] + Vector2(distance / PACE_STEPS, before.distance_to(away)).length())
		before = away
	return place_among(flown, share * flown[-1])


## Where `value` falls among ascending `totals`, from 0 at the first to 1 at the last.
static func place_among(totals: PackedFloat64Array, value: float) -> float:
	var index := clampi(totals.bsearch(value), 1, totals.size() - 1)
	var gap := totals[index] - totals[index - 1]
	var part := clampf((value - totals[index - 1]) / gap, 0.0, 1.0) if gap > 0.0 else 1.0
	return (index - 1 + part) / (totals.size() - 1)


## How far the path is to the right of its axis (x) and below it (y).
static func offset(
	progress: float, radius: float, turns: float, phase: float, ramp: float, taper: float
) -> Vector2:
	var opened := smoothstep(0.0, clampf(ramp, SHORTEST_RAMP, 1.0), progress)
	var closing := smoothstep(0.0, clampf(taper, SHORTEST_RAMP, 1.0), 1.0 - progress)
	return Vector2.from_angle(fmod(phase + TAU * turns * progress, TAU)) * radius * opened * closing


## The level right-hand side of a unit heading. For a vertical one it is +X.
static func right_of(heading: Vector3) -> Vector3:
	var side := Vector3(-heading.z, 0.0, heading.x)
	return Vector3.RIGHT if side.length() < VERTICAL else side.normalized()
