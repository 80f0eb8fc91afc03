# Interface 2
class_name EncounterKitBullets
extends RefCounted
## Bullets in flight, swept against the level and what they were fired at.

const SAME_TIME := 1e-9

var flying: Array[Bullet] = []

var _world: EncounterKitWorld
var _extent: AABB


class Bullet:
	var actor: EncounterKitActor
	var target: EncounterKitTarget
	var start: Vector3
	var position: Vector3
	var velocity: Vector3
	var end_time: float


## Bounds are measured from `extent`, the box round the level.
func _init(world: EncounterKitWorld, extent: AABB) -> void:
	_world = world
	_extent = extent


## Returns whether the player stands against the barrel, and is hit at once.
func fire(actor: EncounterKitActor, target: EncounterKitTarget, time: float) -> bool:
	var turret := actor.turret
	var eye := actor.eye()
	var aim := turret.aim(eye, target).normalized()
	if aim == Vector3.ZERO:
		aim = Vector3.DOWN
	var reach := minf(
		turret.muzzle_distance + turret.bullet_speed * turret.lifetime,
		_reach_in_bounds(eye, aim, turret.bounds)
	)
	var barrel := aim * minf(turret.muzzle_distance, reach)
	var wall := _wall_share(eye, barrel)
	var entry := target.entry(eye - target.feet, barrel)
	if wall == INF and entry == INF:
		var bullet := Bullet.new()
		bullet.actor = actor
		bullet.target = target
		bullet.start = eye + barrel
		bullet.position = bullet.start
		bullet.velocity = aim * turret.bullet_speed
		bullet.end_time = time + (reach - barrel.length()) / turret.bullet_speed
		flying.append(bullet)
	return entry < wall


## Moves each through the step that ends at `time`. Returns those that hit, the earliest first.
func fly(time: float, delta: float) -> Array[Bullet]:
	var hits: Array[Bullet] = []
	if flying.is_empty():
		return hits
	var since := time - delta
	var left: Array[Bullet] = []
	for bullet in flying:
		var seconds := minf(bullet.end_time - since, delta)
		if seconds <= SAME_TIME:
			continue
		var target := bullet.target
		var way := bullet.velocity * seconds
		var offset := bullet.position - (target.feet - target.motion)
		var entry := target.entry(offset, way - target.motion * (seconds / delta))
		var wall := _wall_share(bullet.position, way)
		if entry < wall:
			bullet.end_time = since + entry * seconds
			hits.append(bullet)
		elif wall == INF:
			bullet.position += way
			left.append(bullet)
	flying = left
	hits.sort_custom(func(one: Bullet, other: Bullet) -> bool: return one.end_time < other.end_time)
	return hits


## The share of `way` at which it meets the level, or INF.
func _wall_share(start: Vector3, way: Vector3) -> float:
	var hit := _world.first_solid(start, start + way)
	return INF if hit.is_empty() else start.distance_to(hit.position) / way.length()


func _reach_in_bounds(eye: Vector3, aim: Vector3, bounds: float) -> float:
	var box := _extent.expand(eye) if _extent.has_surface() else AABB(eye, Vector3.ZERO)
	var reach := INF
	for axis: int in [Vector3.AXIS_X, Vector3.AXIS_Z]:
		if aim[axis] != 0.0:
			var side := box.end[axis] if aim[axis] > 0.0 else box.position[axis]
			reach = minf(reach, (absf(side - eye[axis]) + bounds) / absf(aim[axis]))
	return reach
