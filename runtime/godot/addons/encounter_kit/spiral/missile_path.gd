# Interface 2
class_name EncounterKitMissilePath
extends RefCounted
## The way that one missile takes if its target keeps its velocity, and the pace along it.

const FEWEST_SAMPLES := 96
const SAMPLES_A_TURN := 24
const SAMPLES_A_PINCH := 8
## Wander is a sum of waves, each twice as fast and half as high as the one before.
const WAVES := 3
const SLOWEST_WAVE := 0.6
const PLAIN_SPANS := 32
const GUIDED_SPANS := 256
const SLOPE_STEP := 1.0 / PLAIN_SPANS
## A missile that leaves backwards loops out by this, which is about 0.3 of the way at its widest.
const LOOP := 9.0
## One that leaves within this sine of straight back loops upwards.
const LOOP_LIFT := 0.3

var start: Vector3
## Where it aims at launch, and how fast that moves.
var aim: Vector3
var aim_velocity := Vector3.ZERO
## The way to leave in, or zero for straight on.
var facing := Vector3.ZERO
var seconds := 1.0
## How far the middle of the axis is moved, to get round the level.
var detour := Vector3.ZERO
var points: PackedVector3Array

var _spiral: EncounterKitSpiral
var _draws: EncounterKitDraws
var _guide: Curve3D
var _distances: PackedFloat64Array
var _fallen: PackedFloat64Array


func _init(spiral: EncounterKitSpiral, draws: EncounterKitDraws) -> void:
	_spiral = spiral
	_draws = draws
	if spiral.guide.size() > 1:
		_guide = Curve3D.new()
		for point in spiral.guide:
			_guide.add_point(point)


func end() -> Vector3:
	return aim + aim_velocity * seconds


func length() -> float:
	return _distances[-1]


## The line that it winds about, before any fanning out.
func axis(progress: float) -> Vector3:
	var is_homing := _spiral.aim == "HOMING"
	var place := start.lerp(aim + aim_velocity * seconds * (progress if is_homing else 1.0), progress)
	var lift := Vector3.UP * (_spiral.arc_height + _spiral.gravity * seconds * seconds / 8.0)
	place += (lift + detour) * 4.0 * progress * (1.0 - progress)
	return place + _guided(progress) if _guide else place


func arrival_heading() -> Vector3:
	return (axis(1.0) - axis(1.0 - SLOPE_STEP)).normalized()


## Fills `points` from the settings above.
func build() -> void:
	var pinch := maxf(minf(_spiral.ramp, _spiral.taper), EncounterKitSpiralRule.SHORTEST_RAMP)
	var turning := SAMPLES_A_TURN * absf(_spiral.turns * _draws.wind)
	var steps := ceili(maxf(maxf(turning, SAMPLES_A_PINCH / pinch), FEWEST_SAMPLES))
	var edited := _spiral.edited_path
	steps = maxi(steps, edited.size() - 1)
	points = _wound(steps, _draws, true)
	if edited.size() > 2:
		# Each missile is moved as the first was, whose path the edited one stands in for.
		var plain := _wound(steps, EncounterKitDraws.new(_spiral, 0), false)
		for step in steps + 1:
			var progress := float(step) / steps
			var strayed := _smooth(edited, progress) - edited[0].lerp(edited[-1], progress)
			points[step] += start.lerp(end(), progress) + strayed - plain[step]
	measure()


## Call it after changing `points`.
func measure() -> void:
	_distances = running_lengths(points)
	if _spiral.gravity > 0.0:
		var shell := PackedVector3Array()
		for step in points.size():
			var share := float(step) / (points.size() - 1)
			var height := _spiral.gravity * seconds * seconds / 2.0 * share * (1.0 - share)
			shell.append((end() - start) * share + Vector3.UP * height)
		_fallen = running_lengths(shell)


## Where the missile is after this share of its time.
func at(share: float) -> Vector3:
	var flown := share - _spiral.acceleration * share * (1.0 - share)
	if _fallen:
		var place := flown * (_fallen.size() - 1)
		var index := mini(int(place), _fallen.size() - 2)
		flown = lerpf(_fallen[index], _fallen[index + 1], place - index) / _fallen[-1]
	return _smooth(points, EncounterKitSpiralRule.place_among(_distances, flown * length()))


func _wound(steps: int, draws: EncounterKitDraws, is_varied: bool) -> PackedVector3Array:
	var line := PackedVector3Array()
	var swerve := _swerve(draws, deg_to_rad(_spiral.fan_out) * draws.widen if is_varied else 0.0)
	var spans := GUIDED_SPANS if _guide else PLAIN_SPANS
	for node in spans + 1:
		var progress := float(node) / spans
		var bulge := progress * (1.0 - progress)
		line.append(axis(progress) + (swerve[0] + swerve[1] * bulge) * bulge * (1.0 - progress))
	var heading := (line[1] - _node(line, -1)).normalized()
	var side := EncounterKitSpiralRule.right_of(heading)
	var sides := PackedVector3Array()
	var downs := PackedVector3Array()
	for node in spans + 1:
		var next := (_node(line, node + 1) - _node(line, node - 1)).normalized()
		# The side is carried along without twisting, even through the vertical.
		side -= (heading + next) * side.dot(next) / maxf(1.0 + heading.dot(next), 1e-6)
		side = side.normalized()
		heading = next
		sides.append(side)
		downs.append(heading.cross(side))
	var wound := PackedVector3Array()
	var radius := _spiral.radius * draws.widen
	var turns := _spiral.turns * draws.wind
	for step in steps + 1:
		var progress := float(step) / steps
		var away := EncounterKitSpiralRule.offset(
			progress, radius, turns, draws.phase, _spiral.ramp, _spiral.taper
		)
		if is_varied and _spiral.wander > 0.0:
			away += Vector2(_wander(progress, 0), _wander(progress, 2 * WAVES))
		var across := _smooth(sides, progress) * away.x + _smooth(downs, progress) * away.y
		wound.append(_smooth(line, progress) + across)
	return wound


# The change of slope at launch that leaves along the facing, fanned out; and the loop that
# keeps a missile which leaves backwards from stopping dead.
func _swerve(draws: EncounterKitDraws, fan_out: float) -> PackedVector3Array:
	var slope := (4.0 * axis(SLOPE_STEP) - 3.0 * axis(0.0) - axis(2.0 * SLOPE_STEP)) / (2.0 * SLOPE_STEP)
	var heading := facing if facing else slope.normalized()
	var side := EncounterKitSpiralRule.right_of(heading)
	var outward := side * cos(draws.phase) + heading.cross(side) * sin(draws.phase)
	var leaving := heading * cos(fan_out) + outward * sin(fan_out)
	var ahead := slope.normalized()
	var backness := minf(leaving.dot(ahead), 0.0) ** 2
	var above := EncounterKitSpiralRule.right_of(ahead).cross(ahead)
	var aside := (leaving - leaving.dot(ahead) * ahead + LOOP_LIFT * above).normalized()
	var reach := slope.length()
	return [leaving * reach * (1.0 + backness) - slope, LOOP * backness * reach * aside]


func _wander(progress: float, first: int) -> float:
	var sum := 0.0
	for wave in WAVES:
		var cycles := SLOWEST_WAVE * (1 << wave) * (1.0 + _draws.waves[first + 2 * wave]) * progress
		sum += sin(TAU * (cycles + _draws.waves[first + 2 * wave + 1])) / (1 << wave)
	return _spiral.wander * sum / (2.0 - 2.0 / (1 << WAVES)) * sin(PI * progress) ** 2


func _guided(progress: float) -> Vector3:
	var first := _spiral.guide[0]
	var last := _spiral.guide[-1]
	var along := 1.0 - progress if start.distance_to(last) < start.distance_to(first) else progress
	return _guide.sample_baked(along * _guide.get_baked_length(), true) - first.lerp(last, along)


static func _smooth(line: PackedVector3Array, progress: float) -> Vector3:
	var last := line.size() - 1
	var index := mini(int(progress * last), last - 1)
	var before := line[index - 1] if index > 0 else _node(line, -1)
	var after := line[index + 2] if index + 2 <= last else _node(line, last + 1)
	return line[index].cubic_interpolate(line[index + 1], before, after, progress * last - index)


# One of the points, or the next beyond an end.
static func _node(line: PackedVector3Array, index: int) -> Vector3:
	if index < 0:
		return 3.0 * (line[0] - line[1]) + line[2]
	return line[index] if index < line.size() else 3.0 * (line[-1] - line[-2]) + line[-3]


static func running_lengths(line: PackedVector3Array) -> PackedFloat64Array:
	var totals := PackedFloat64Array([0.0])
	for index in range(1, line.size()):
		totals.append(totals[-1] + line[index - 1].distance_to(line[index]))
	return totals
