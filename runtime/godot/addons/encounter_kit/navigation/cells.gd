class_name EncounterKitCells
extends RefCounted
## The navigation graph: cells of floor on a grid, the steps between them, and one-way hops.

const NONE := -1
## Under 1, the search hurries towards its goal. A way over cells is this much longer than a line.
const WEIGHT := 1.0 / 1.09
## Metres on the level that count as far as one metre past a step down.
const DROP_COST := 10.0
## Metres that a cell counts as while a moving part is on it. With no way round, a chaser waits there.
const SHUT_COST := 100.0

var graph := AStar3D.new()
var spacing := 0.25
var origin := Vector2.ZERO
var cramped := PackedByteArray()
## By the point of the graph that stands for each.
var hops: Dictionary[int, Hop] = {}

var _newest: Dictionary[Vector2i, int] = {}  # of the cells in each square
var _older := PackedInt32Array()
var _islands := PackedInt32Array()
var _bridges: Dictionary[int, Dictionary] = {}  # the islands that each may lead to


## A drop, a squeeze, a link or a ride.
class Hop:
	var start: Vector3
	var velocity: Vector3
	var link: EncounterKitLink
	var trip := {}


func fill(sent: EncounterKitFloor, body: EncounterKitBody) -> void:
	spacing = sent.spacing
	origin = sent.origin
	var runs := sent.runs
	var squares: Array[Vector2i] = []
	var flags := PackedByteArray()
	for row in range(0, runs.size(), sent.WIDTH):
		var offset := Vector3(runs[row + sent.X], runs[row + sent.Y], runs[row + sent.Z]) / 1000.0
		var own := runs[row + sent.FLAGS]
		for index in runs[row + sent.COUNT]:
			var square := Vector2i(runs[row + sent.I] + index, runs[row + sent.J])
			add(square, middle(square) + offset, own & sent.CRAMPED != 0, runs[row + sent.ISLAND])
			squares.append(square)
			flags.append(own)
	for cell in squares.size():
		for direction in 4:
			if flags[cell] & (1 << direction):
				var square := squares[cell] + sent.DIRECTIONS[direction]
				var other := _newest[square]
				if _older[other] != NONE:
					other = level_with(square, point(cell).y, INF)
				graph.connect_points(cell, other)
	for row in range(0, sent.hops.size(), 4):
		var hop := Hop.new()
		hop.start = sent.hops[row + 2]
		hop.velocity = sent.hops[row + 3]
		add_hop(hop, at(sent.hops[row], body), at(sent.hops[row + 1], body))
	for trip: Dictionary in sent.rides:
		var hop := Hop.new()
		hop.start = trip.on.ashore
		hop.trip = trip
		add_hop(hop, at(hop.start, body), at(trip.off.ashore, body), trip.metres)


func add(square: Vector2i, place: Vector3, is_cramped: bool, island: int) -> int:
	var cell := _older.size()
	graph.add_point(cell, place, WEIGHT)
	_older.append(_newest.get(square, NONE))
	_newest[square] = cell
	cramped.append(int(is_cramped))
	_islands.append(island)
	return cell


func join(one: int, other: int) -> void:
	graph.connect_points(one, other)
	_bridge(one, other)
	_bridge(other, one)


## It counts as `metres` of walking, or else as its length.
func add_hop(hop: Hop, from: int, to: int, metres := -1.0) -> void:
	if from == NONE or to == NONE or from == to or graph.are_points_connected(from, to):
		return
	var id := _older.size()
	graph.add_point(id, point(to), metres / point(from).distance_to(point(to)) if metres >= 0.0 else 1.0)
	_older.append(NONE)
	cramped.append(1)
	_islands.append(NONE)
	hops[id] = hop
	graph.connect_points(from, id, false)
	graph.connect_points(id, to, false)
	_bridge(from, to)


func remove_hop(id: int) -> void:
	hops.erase(id)
	graph.remove_point(id)


func point(cell: int) -> Vector3:
	return graph.get_point_position(cell)


func middle(square: Vector2i) -> Vector3:
	return Vector3(origin.x + square.x * spacing, 0.0, origin.y + square.y * spacing)


func square_of(place: Vector3) -> Vector2i:
	return Vector2i(((Vector2(place.x, place.z) - origin) / spacing).round())


## All in a square, also those that something now stands on.
func column(square: Vector2i) -> PackedInt32Array:
	var found := PackedInt32Array()
	var cell: int = _newest.get(square, NONE)
	while cell != NONE:
		found.append(cell)
		cell = _older[cell]
	return found


## The free cell in a square that is nearest to `height`, and within `reach` of it.
func level_with(square: Vector2i, height: float, reach: float) -> int:
	var best := NONE
	var cell: int = _newest.get(square, NONE)
	while cell != NONE:
		var gap := absf(point(cell).y - height)
		if gap <= reach and not graph.is_point_disabled(cell):
			best = cell
			reach = gap
		cell = _older[cell]
	return best


## The cell of a body. At the rim of a ledge, that is not the one straight below.
func at(feet: Vector3, body: EncounterKitBody) -> int:
	var square := square_of(feet)
	var best := level_with(square, feet.y, spacing / 2.0)
	if best != NONE:
		return best
	var least := INF
	var reach := ceili(body.radius / spacing) + 2
	for j in range(-reach, reach + 1):
		for i in range(-reach, reach + 1):
			for cell in column(square + Vector2i(i, j)):
				var offset := feet - point(cell)
				var cost := offset.length() + DROP_COST * maxf(offset.y - body.step(), 0.0)
				if cost < least and offset.y >= -body.step() and not graph.is_point_disabled(cell):
					best = cell
					least = cost
	return best


## Cells and hops, or none if there is no way.
func path(from: int, to: int) -> PackedInt64Array:
	if from == NONE or to == NONE:
		return []
	# Without this look at the islands, a search in vain would cover the whole floor.
	var reached := {_islands[from]: true}
	var waiting := [_islands[from]]
	while waiting and _islands[to] not in reached:
		for island: int in _bridges.get(waiting.pop_back(), {}):
			if island not in reached:
				reached[island] = true
				waiting.append(island)
	return graph.get_id_path(from, to) if _islands[to] in reached else PackedInt64Array()


## The same, but round the cells whose point `is_shut`. That is asked only of those that a way meets.
func path_round(from: int, to: int, is_shut: Callable) -> PackedInt64Array:
	var asked: Dictionary[int, bool] = {}
	var shut := PackedInt64Array()
	var count := -1
	var ids: PackedInt64Array
	while shut.size() > count:
		count = shut.size()
		ids = path(from, to)
		var waiting := Array(ids)
		while waiting:
			var cell: int = waiting.pop_back()
			if cell not in asked and cell not in hops and is_shut.call(point(cell)):
				shut.append(cell)
				graph.set_point_weight_scale(cell, SHUT_COST / spacing)
				waiting.append_array(graph.get_point_connections(cell))
			asked[cell] = true
	for cell in shut:
		graph.set_point_weight_scale(cell, WEIGHT)
	return ids


func _bridge(from: int, to: int) -> void:
	if _islands[from] != _islands[to]:
		_bridges.get_or_add(_islands[from], {})[_islands[to]] = true
