# Interface 2
class_name EncounterKitWorld
extends RefCounted
## All that the rules ask of Godot's physics and navigation: lines of sight, floors and paths.

## Metres within which two floors are at the same height, and a wall is touched.
const TOUCH := 1e-3
## Metres from the feet within which the highest face is the surface under them.
const SURFACE_ABOVE := 0.35
const SURFACE_BELOW := 2.0
const MOST_CONTACTS := 8
## In radii: with the centre, where the drag under a body is sampled.
const DRAG_SAMPLES: Array[Vector3] = [
	Vector3.ZERO, Vector3(0.55, 0, 0.55), Vector3(0.55, 0, -0.55),
	Vector3(-0.55, 0, 0.55), Vector3(-0.55, 0, -0.55),
]

var body: EncounterKitBody
var navigation: EncounterKitNavigation
var links: Array[EncounterKitLink] = []
## All that may carry or push a body.
var movers: Array[AnimatableBody3D] = []
## What Blender animated, by its id.
var decks: Dictionary[String, EncounterKitMover] = {}
## The bodies of all doors.
var doors: Array[RID] = []
## The level as guards walk it. `ignore` brings it up to date.
var without_doors: EncounterKitWorld
## Where a distraction sounds on this step, or Vector3.INF.
var lure := Vector3.INF

var _space: PhysicsDirectSpaceState3D
var _solid := PhysicsRayQueryParameters3D.new()
var _opaque := PhysicsRayQueryParameters3D.new()
var _overlap := PhysicsShapeQueryParameters3D.new()
var _ignored: Array[RID] = []


func _init(space: PhysicsDirectSpaceState3D, walking_body: EncounterKitBody, mask: int) -> void:
	_space = space
	body = walking_body
	_solid.collision_mask = mask
	_opaque.collision_mask = mask
	_overlap.collision_mask = mask


## `bodies` block nothing, and `glass` blocks all but sight.
func ignore(bodies: Array[RID], glass: Array[RID]) -> void:
	_ignored = bodies
	_solid.exclude = bodies
	_overlap.exclude = bodies
	_opaque.exclude = bodies + glass
	if without_doors:
		without_doors.ignore(bodies + doors, glass)
		without_doors.navigation = navigation
		without_doors.links = links
		without_doors.decks = decks
		without_doors.movers = movers


## A guard sees and hears through a door that its eye is in.
func line_of_sight(from: Vector3, to: Vector3) -> bool:
	var hit := first_opaque(from, to)
	return hit.is_empty() or (not doors.is_empty() and _gets_past(_opaque, hit, _is_round_the_eye))


func is_muffled(eye: Vector3, source: Vector3) -> bool:
	return not _gets_past(_solid, first_solid(eye, source), _is_round_the_eye)


## Whether a wall stops a hand that reaches for `box`. What moves does not, nor a door at that box.
func is_out_of_reach(from: Vector3, to: Vector3, box: AABB) -> bool:
	return not _gets_past(_solid, first_solid(from, to), _lets_hands_by.bind(box.grow(TOUCH)))


## As PhysicsDirectSpaceState3D.intersect_ray, through glass.
func first_opaque(from: Vector3, to: Vector3) -> Dictionary:
	_opaque.from = from
	_opaque.to = to
	return {} if from == to else _space.intersect_ray(_opaque)


## As PhysicsDirectSpaceState3D.intersect_ray.
func first_solid(from: Vector3, to: Vector3) -> Dictionary:
	_solid.from = from
	_solid.to = to
	return {} if from == to else _space.intersect_ray(_solid)


## As PhysicsDirectSpaceState3D.collide_shape: pairs of points, on the shape and on the level.
func contacts(shape: Shape3D, centre: Vector3) -> Array[Vector3]:
	_overlap.shape = shape
	_overlap.transform = Transform3D(Basis.IDENTITY, centre)
	return _space.collide_shape(_overlap, MOST_CONTACTS)


## Whether a moving part is in the way of a body at `feet`.
func is_mover_on(feet: Vector3) -> bool:
	var trunk := CylinderShape3D.new()
	trunk.radius = body.radius - TOUCH
	trunk.height = maxf(body.height - body.step() - 2.0 * TOUCH, TOUCH)
	_overlap.shape = trunk
	_overlap.transform = Transform3D(Basis.IDENTITY, feet + Vector3.UP * (body.step() + body.height) / 2.0)
	var hits := _space.intersect_shape(_overlap, MOST_CONTACTS)
	return hits.any(func(hit: Dictionary) -> bool: return hit.collider is AnimatableBody3D)


## The hit on a walkable floor from `above` over `point` to `below` under it, or an empty one.
func floor_at(point: Vector3, above: float, below: float) -> Dictionary:
	var hit := first_solid(point + Vector3.UP * above, point + Vector3.DOWN * below)
	if hit.is_empty():
		return hit
	var normal: Vector3 = hit.normal
	return hit if absf(normal.y) >= maxf(cos(deg_to_rad(body.max_slope)), TOUCH) else {}


## Null on a floor that has none.
func surface_under(feet: Vector3) -> EncounterKitSurface:
	var top := feet + Vector3.UP * SURFACE_ABOVE
	var hit := first_solid(top, feet + Vector3.DOWN * SURFACE_BELOW)
	if hit.is_empty():
		return null
	var bottom: Vector3 = hit.position + Vector3.DOWN * TOUCH
	var best: EncounterKitSurface
	var passed := _ignored.duplicate()
	while not hit.is_empty():
		var blocker := hit.collider as EncounterKitBlocker
		if blocker and blocker.surface and (not best or blocker.surface.priority > best.priority):
			best = blocker.surface
		passed.append(hit.rid)
		_solid.exclude = passed
		hit = first_solid(top, bottom)
	_solid.exclude = _ignored
	return best


func drag_under(feet: Vector3) -> float:
	var total := 0.0
	for offset in DRAG_SAMPLES:
		var surface := surface_under(feet + offset * body.radius)
		total += surface.drag if surface else 0.0
	return total / DRAG_SAMPLES.size()


## The nearest that a body at `feet` can take, or null.
func link_at(feet: Vector3) -> EncounterKitLink:
	var best: EncounterKitLink
	for link in links:
		if link.exit_from(feet, body).is_finite():
			var gap := feet.distance_to(link.entry_near(feet))
			if not best or gap < feet.distance_to(best.entry_near(feet)):
				best = link
	return best


func path(from: Vector3, to: Vector3) -> EncounterKitNavigation.Way:
	return navigation.path(from, to) if navigation else EncounterKitNavigation.Way.new()


## Whether the ray of `query`, which has `hit`, meets only bodies that it `passes`.
func _gets_past(query: PhysicsRayQueryParameters3D, hit: Dictionary, passes: Callable) -> bool:
	if hit.is_empty() or not passes.call(hit.collider, query.from):
		return hit.is_empty()
	var ignored := query.exclude
	query.exclude = ignored + ([hit.rid] as Array[RID])
	var gets_past := _gets_past(query, _space.intersect_ray(query), passes)
	query.exclude = ignored
	return gets_past


func _is_round_the_eye(collider: Node, eye: Vector3) -> bool:
	var door := _door_of(collider)
	return door != null and door.rule.gap(eye) <= body.radius


func _lets_hands_by(collider: Node, _from: Vector3, box: AABB) -> bool:
	var door := _door_of(collider)
	return collider is AnimatableBody3D or (door != null and door.bounds().intersects(box))


static func _door_of(collider: Node) -> EncounterKitDoor:
	return collider.get_parent() as EncounterKitDoor if collider else null
