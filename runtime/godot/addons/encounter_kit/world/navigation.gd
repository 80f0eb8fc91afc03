# Interface 2
class_name EncounterKitNavigation
extends Node3D
## Finds ways over the floor that Blender's chasers walk. It looks again wherever a static body is
## added or freed.

## Metres round the chasers that are surveyed if no floor was sent for the Body.
const SURVEYED := 40.0

@export_storage var sent_floor: EncounterKitFloor

var _cells: EncounterKitCells
var _world: EncounterKitWorld
var _filling := -1  # the task that fills the cells while the game begins
var _changed: Array[AABB] = []
var _gone: Array[Array] = []  # a shape, and its transform
var _come: Array[Node3D] = []
var _has_waited := false
var _links: Array = []  # as they are in the graph
var _link_points := PackedInt32Array()


## A path as far as its first link, lift or drop.
class Way:
	var points := PackedVector3Array()
	## Of each point: no corner can be cut near it.
	var cramped := PackedByteArray()
	## Where that link or drop leads, or Vector3.INF.
	var exit := Vector3.INF
	## Null for a drop or a lift.
	var link: EncounterKitLink
	## Of a lift.
	var trip := {}
	## With which a body walks off the drop.
	var velocity := Vector3.ZERO


func _exit_tree() -> void:
	_gone.clear()  # the level is only leaving with it
	_wait_for_cells()


func is_started() -> bool:
	return _cells != null


## `around` is where ways will be asked for, should the floor have to be found here.
func start(world: EncounterKitWorld, level: AABB, around: AABB) -> void:
	_world = world
	_cells = EncounterKitCells.new()
	if sent_floor and sent_floor.suits(world.body):
		_filling = WorkerThreadPool.add_task(_cells.fill.bind(sent_floor, world.body), true)
	else:
		_changed.append(level.grow(world.body.radius).intersection(around.grow(SURVEYED)))


## Call it once you have moved, resized or disabled a static body: with the body, and with the box
## in the world that it has left. It also takes the box round a GridMap.
func look_again(where: Variant) -> void:
	_has_waited = false
	if where is AABB:
		_changed.append(where)
	else:
		_come.append(where)


## `body` is no longer at `place`. Its size is worked out later, since a whole scene may be leaving.
func note_gone(body: Node3D, place: Transform3D) -> void:
	_has_waited = false
	_gone += _shapes_of(body, place)


## On each step. A new body is in the physics only from the step after.
func is_due() -> bool:
	if not (_cells and (_changed or _gone or _come)):
		return false
	var was_waiting := _has_waited
	_has_waited = true
	return was_waiting


## `still` is the world without all that moves.
func survey(still: EncounterKitWorld) -> void:
	_wait_for_cells()
	for body: Variant in _come:
		if is_instance_valid(body) and body.is_inside_tree():
			_gone += _shapes_of(body, body.global_transform)
	_changed.append_array(_gone.map(_box_of))
	var surveyor := EncounterKitSurvey.new(_cells, still, global_transform)
	for box in _changed:
		surveyor.look(box)
	for list: Array in [_changed, _gone, _come, _links]:
		list.clear()


## It has no points if there is no way.
func path(from: Vector3, to: Vector3) -> Way:
	var way := Way.new()
	if not _cells:
		return way
	_wait_for_cells()
	_follow_links()
	var space := global_transform
	for id in _cells_between(_cell_at(from), _cell_at(to)):
		var hop: EncounterKitCells.Hop = _cells.hops.get(id)
		way.points.append(space * (hop.start if hop else _cells.point(id)))
		way.cramped.append(_cells.cramped[id])
		if hop:
			way.exit = space * _cells.point(id)
			way.link = hop.link
			way.trip = hop.trip
			way.velocity = space.basis * hop.velocity
			break
	return way


func spacing() -> float:
	return _cells.spacing


func _cells_between(from: int, to: int) -> PackedInt64Array:
	var boxes: Array[AABB] = []
	for mover: Variant in _world.movers:
		if is_instance_valid(mover) and mover.is_inside_tree():
			for pair in _shapes_of(mover, mover.global_transform):
				var box := _box_of(pair).grow(_world.body.radius)
				boxes.append(box.expand(box.position + Vector3.DOWN * _world.body.height))
	return _cells.path_round(from, to, _is_shut.bind(boxes)) if boxes else _cells.path(from, to)


## The `boxes` spare physics nearly every cell.
func _is_shut(point: Vector3, boxes: Array[AABB]) -> bool:
	var feet := to_global(point)
	for box in boxes:
		if box.has_point(feet):
			return _world.without_doors.is_mover_on(feet)
	return false


func _cell_at(feet: Vector3) -> int:
	return _cells.at(to_local(feet), _world.body)


func _wait_for_cells() -> void:
	if _filling >= 0:
		WorkerThreadPool.wait_for_task_completion(_filling)
		_filling = -1


func _follow_links() -> void:
	var now := []
	for link: Variant in _world.links:
		if is_instance_valid(link) and link.enabled:
			var ends: Array = [link.get_global_start_position(), link.get_global_end_position()]
			now.append([link, ends[0], ends[1]])
			if link.bidirectional:
				now.append([link, ends[1], ends[0]])
	if now == _links and (now or not _link_points):
		return
	_links = now
	for id in _link_points:
		_cells.remove_hop(id)
	_link_points.clear()
	for row: Array in now:
		var hop := EncounterKitCells.Hop.new()
		var id := _cells.cramped.size()
		hop.link = row[0]
		hop.start = to_local(row[1])
		_cells.add_hop(hop, _cell_at(row[1]), _cell_at(row[2]), hop.link.duration * _world.body.walk_speed)
		if id in _cells.hops:
			_link_points.append(id)


static func _box_of(pair: Array) -> AABB:
	return pair[1] * (pair[0] if pair[0] is AABB else pair[0].get_debug_mesh().get_aabb())


static func _shapes_of(body: Node3D, place: Transform3D) -> Array[Array]:
	var found: Array[Array] = []
	if body is VisualInstance3D:
		found.append([body.get_aabb(), place])
	elif body is CollisionObject3D:
		for holder: int in body.get_shape_owners():
			for index: int in body.shape_owner_get_shape_count(holder):
				var shape: Shape3D = body.shape_owner_get_shape(holder, index)
				found.append([shape, place * body.shape_owner_get_transform(holder)])
	return found
