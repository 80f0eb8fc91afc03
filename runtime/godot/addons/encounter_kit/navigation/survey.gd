class_name EncounterKitSurvey
extends RefCounted
## Brings cells up to date with Godot's physics, where the level is no longer the one from Blender.

const NONE := EncounterKitCells.NONE
## Metres that a body may be pushed from a cell which still counts as free.
const SLACK := 0.02
const SIDES: Array[Vector2i] = [Vector2i(1, 0), Vector2i(0, 1), Vector2i(-1, 0), Vector2i(0, -1)]

var _cells: EncounterKitCells
var _world: EncounterKitWorld
var _body: EncounterKitBody
var _walker: EncounterKitWalker
var _space: Transform3D
var _inverse: Transform3D


## `world` holds only what stands still, and `space` is where the cells are in it.
func _init(cells: EncounterKitCells, world: EncounterKitWorld, space: Transform3D) -> void:
	_cells = cells
	_world = world
	_body = world.body
	_walker = EncounterKitWalker.new(world, Vector3.ZERO)
	_space = space
	_inverse = space.affine_inverse()


## Round a `box` in the world, in which something has come or gone.
func look(box: AABB) -> void:
	box = (_inverse * box).grow(_body.radius + _cells.spacing)
	box = box.expand(box.position + Vector3.DOWN * _body.height)
	var low := _cells.square_of(box.position)
	var high := _cells.square_of(box.end)
	var island := NONE - 1 - _cells.cramped.size()
	var fresh: Dictionary[int, Vector2i] = {}
	for j in range(low.y, high.y + 1):
		for i in range(low.x, high.x + 1):
			var square := Vector2i(i, j)
			for cell in _cells.column(square):
				var height := _cells.point(cell).y
				if box.position.y <= height and height <= box.end.y and _check(cell):
					fresh[cell] = square
			for cell in _add_floors(square, box, island):
				fresh[cell] = square
	for cell in fresh:
		_join(cell, fresh[cell])


## Returns whether it has become free again.
func _check(cell: int) -> bool:
	var graph := _cells.graph
	var place := _cells.point(cell)
	var was_free := not graph.is_point_disabled(cell)
	var is_free := _fitted(place).distance_to(place) <= SLACK
	graph.set_point_disabled(cell, not is_free)
	for other in graph.get_point_connections(cell) if is_free else PackedInt64Array():
		if other not in _cells.hops and not _is_open(place, _cells.point(other)):
			graph.disconnect_points(cell, other)
	return is_free and not was_free


func _add_floors(square: Vector2i, box: AABB, island: int) -> PackedInt32Array:
	var added := PackedInt32Array()
	var top := _cells.middle(square) + Vector3.UP * box.end.y
	var bottom := _cells.middle(square) + Vector3.UP * box.position.y
	while top.y > bottom.y:
		var hit := _world.first_solid(_space * top, _space * bottom)
		if hit.is_empty():
			break
		var found: Vector3 = _inverse * hit.position
		top.y = minf(found.y, top.y) - SLACK
		if _cells.level_with(square, found.y, _body.step()) != NONE:
			continue
		var place := _fitted(found)
		if place.is_finite() and _cells.square_of(place) == square and absf(place.y - found.y) <= SLACK:
			added.append(_cells.add(square, place, place.distance_to(found) > SLACK, island))
	return added


func _join(cell: int, square: Vector2i) -> void:
	var rise := maxf(_body.step(), _cells.spacing * tan(deg_to_rad(minf(_body.max_slope, 80.0))))
	rise += EncounterKitWorld.TOUCH
	var sides := PackedInt32Array()
	for side in SIDES:
		sides.append(_step(cell, square + side, rise))
		if sides[-1] == NONE and _body.drops():
			_add_drop(cell, Vector3(side.x, 0.0, side.y))
	for index in 4:
		if sides[index] != NONE and sides[index - 1] != NONE:
			_step(cell, square + SIDES[index] + SIDES[index - 1], rise)


func _step(cell: int, square: Vector2i, rise: float) -> int:
	var other := _cells.level_with(square, _cells.point(cell).y, rise)
	if other == NONE or _cells.graph.are_points_connected(cell, other):
		return other
	if not _is_open(_cells.point(cell), _cells.point(other)):
		return NONE
	_cells.join(cell, other)
	return other


func _add_drop(cell: int, outwards: Vector3) -> void:
	var ledge := _cells.point(cell)
	var beyond := ledge + outwards * (3.0 * _body.radius + _cells.spacing)
	var hit := _world.floor_at(_space * beyond, _body.step(), _body.max_drop + EncounterKitWorld.TOUCH)
	if hit.is_empty() or not _is_open(ledge, beyond):
		return
	var landing: Vector3 = _inverse * hit.position
	if ledge.y - landing.y > _body.step():
		var hop := EncounterKitCells.Hop.new()
		hop.start = ledge
		hop.velocity = outwards * 2.0 * _body.radius / sqrt(2.0 * (ledge.y - landing.y) / _body.gravity)
		_cells.add_hop(hop, cell, _cells.at(landing, _body))


func _fitted(place: Vector3) -> Vector3:
	var found := _walker.fitted(_space * place, _body.height)
	return _inverse * found if found.is_finite() else found


func _is_open(one: Vector3, other: Vector3) -> bool:
	var knees := Vector3.UP * _body.step() * 1.01
	return _world.first_solid(_space * (one + knees), _space * (other + knees)).is_empty()
