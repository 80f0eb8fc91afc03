# Interface 2
class_name EncounterKitTarget
extends RefCounted
## The player, or a guard's own target, as the guards meet it on one step: an upright capsule.

## Its place and crouch are rounded to about a millimetre, as they are in Blender.
const GRID := 1.0 / 1024.0
## A shot leads by its velocity over this many seconds.
const VELOCITY_TIME := 0.1
## In m/s, the fastest that makes no noise.
const STILL := 0.1

var feet := Vector3.ZERO
var crouch := 0.0
var radius := 0.0
var height := 0.0
var sight_point := Vector3.ZERO
## Since the step before.
var motion := Vector3.ZERO
var velocity := Vector3.ZERO
## Null on a floor that has none.
var surface: EncounterKitSurface
var concealment := 0.0
## Of its steps: 0 while it stands, crouches or only rides.
var noise := 0.0

var _trail: Array[Vector3] = []
var _platform: Node3D
var _platform_pose := Transform3D.IDENTITY


func update(place: Vector3, bend: float, world: EncounterKitWorld, delta: float) -> void:
	feet = place.snappedf(GRID)
	crouch = snappedf(bend, GRID)
	motion = feet - _trail[-1] if _trail else Vector3.ZERO
	_trail.append(feet)
	while _trail.size() > maxi(roundi(VELOCITY_TIME / delta), 1) + 1:
		_trail.pop_front()
	velocity = (feet - _trail[0]) / (maxi(_trail.size() - 1, 1) * delta)
	var factor := world.body.crouch_factor(crouch)
	resize(world.body.radius, world.body.height * factor, world.body.sight_height * factor)
	surface = world.surface_under(feet)
	concealment = surface.concealment if surface else 0.0
	var walked := motion - _ride(world)
	var is_noisy := crouch < 0.5 and Vector2(walked.x, walked.z).length() > STILL * delta
	noise = (surface.noise if surface else 1.0) if is_noisy else 0.0


func resize(new_radius: float, new_height: float, sight_height: float) -> void:
	radius = new_radius
	height = new_height
	sight_point = feet + Vector3.UP * sight_height


## The height above its feet of the centre of its lower round end.
func low_centre() -> float:
	return minf(radius, height / 2.0)


## The share of `way` at which it enters the capsule, or INF. `start` is relative to the feet.
func entry(start: Vector3, way: Vector3) -> float:
	const LEVEL := Vector3(1, 0, 1)
	var side := _ball_entry(start * LEVEL, way * LEVEL)
	if side == INF:
		return INF
	var low := low_centre()
	var level := start.y + way.y * side
	if level < low or level > height - low:
		side = INF
	var ends := minf(
		_ball_entry(start - Vector3.UP * low, way),
		_ball_entry(start - Vector3.UP * (height - low), way)
	)
	return minf(side, ends)


## How far a platform has carried it since the step before.
func _ride(world: EncounterKitWorld) -> Vector3:
	var carried := Vector3.ZERO
	if is_instance_valid(_platform):
		var before := feet - motion
		carried = _platform.global_transform * (_platform_pose.affine_inverse() * before) - before
	_platform = null
	if world.movers:
		var reach := world.body.step()
		_platform = world.floor_at(feet, reach, reach).get("collider") as AnimatableBody3D
	if _platform:
		_platform_pose = _platform.global_transform
	return carried


func _ball_entry(start: Vector3, way: Vector3) -> float:
	var outside := start.length_squared() - radius * radius
	if outside <= 0.0:
		return 0.0
	var approach := -start.dot(way)
	var margin := approach * approach - way.length_squared() * outside
	if approach <= 0.0 or margin < 0.0:
		return INF
	var share := outside / (approach + sqrt(margin))
	return share if share <= 1.0 else INF
