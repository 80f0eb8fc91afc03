class_name EncounterKitNavigation
extends NavigationRegion3D
## Bakes a navigation mesh for the body when the encounter starts, so that it holds what was
## added in Godot too. It has a map of its own, whose cells are fine enough for narrow doors.

const CELLS_A_RADIUS := 4.0
## So fine that a ledge which is a centimetre too high does not pass for a step.
const CELLS_A_STEP := 32.0
## The most that Godot's baker can stack.
const MOST_LAYERS := 8000.0
## A larger level gets coarser cells.
const MOST_CELLS := 4e6
## Metres between the drops along a ledge.
const DROP_SPACING := 1.5

## The part of the level to bake. If it is empty, all is baked.
@export var bounds := AABB()

var is_baked := false

var _drops: Array[RID] = []
var _map := NavigationServer3D.map_create()
var _query := NavigationPathQueryParameters3D.new()


## A path as far as its first link or drop.
class Way:
	var points := PackedVector3Array()
	## Where that link or drop leads, or Vector3.INF.
	var exit := Vector3.INF
	## Null for a drop.
	var link: EncounterKitLink
	## Of that link or drop, in the navigation server.
	var rid: RID


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for drop in _drops:
			NavigationServer3D.free_rid(drop)
		NavigationServer3D.free_rid(_map)


## From the static bodies under `level`. Call it during a physics step.
func bake(level: Node3D, world: EncounterKitWorld, mask: int) -> void:
	var mesh := _mesh_for(world.body, mask)
	var source := _source(mesh, level)
	var box := source.get_bounds()
	if bounds.has_volume():
		box = box.grow(world.body.height).intersection(bounds.grow(world.body.height))
		mesh.filter_baking_aabb = box
	_fit_cells(mesh, world.body, box.size)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)

	NavigationServer3D.map_set_use_async_iterations(_map, false)
	NavigationServer3D.region_set_use_async_iterations(get_rid(), false)
	NavigationServer3D.map_set_cell_size(_map, mesh.cell_size)
	NavigationServer3D.map_set_cell_height(_map, mesh.cell_height)
	NavigationServer3D.map_set_use_edge_connections(_map, false)
	NavigationServer3D.map_set_active(_map, true)
	set_navigation_map(_map)
	global_transform = level.global_transform
	navigation_mesh = mesh
	for link in world.links:
		link.set_navigation_map(_map)
		link.travel_cost = 0.0
		link.enter_cost = link.duration * world.body.walk_speed
	_add_drops(mesh, world)
	is_baked = true


func path(from: Vector3, to: Vector3) -> Way:
	var way := Way.new()
	if NavigationServer3D.map_get_iteration_id(_map) == 0:
		return way
	_query.map = _map
	_query.start_position = from
	_query.target_position = to
	_query.path_search_max_polygons = 0
	var result := NavigationPathQueryResult3D.new()
	NavigationServer3D.query_path(_query, result)
	way.points = result.path
	var entry := result.path_types.find(NavigationPathQueryResult3D.PATH_SEGMENT_TYPE_LINK)
	if entry >= 0 and entry + 1 < way.points.size():
		way.exit = way.points[entry + 1]
		way.link = instance_from_id(result.path_owner_ids[entry]) as EncounterKitLink
		way.rid = result.path_rids[entry]
		way.points.resize(entry + 1)
	return way


func _mesh_for(body: EncounterKitBody, mask: int) -> NavigationMesh:
	var mesh := NavigationMesh.new()
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	mesh.geometry_collision_mask = mask
	mesh.agent_max_slope = body.max_slope
	mesh.region_min_size = 1.0
	return mesh


## Godot warns unless the agent's sizes are whole numbers of cells.
func _fit_cells(mesh: NavigationMesh, body: EncounterKitBody, extent: Vector3) -> void:
	const EXACT := 1024.0  # cells of so many parts to a metre multiply without rounding
	var area := extent.x * extent.z
	var size := ceilf(maxf(body.radius / CELLS_A_RADIUS, sqrt(area / MOST_CELLS)) * EXACT) / EXACT
	var height := ceilf(maxf(body.step() / CELLS_A_STEP, extent.y / MOST_LAYERS) * EXACT) / EXACT
	mesh.cell_size = size
	mesh.cell_height = height
	mesh.agent_radius = maxf(floorf(0.9 * body.radius / size), 1.0) * size
	mesh.agent_height = floorf(body.height / height) * height
	mesh.agent_max_climb = maxf(floorf(body.step() / height), 1.0) * height
	mesh.detail_sample_max_error = body.step() / 4.0 / height
	mesh.edge_max_error = 1.0


## Without the movers: a chaser waits at a shut door, as it does in Blender.
func _source(mesh: NavigationMesh, level: Node3D) -> NavigationMeshSourceGeometryData3D:
	var layers: Dictionary[AnimatableBody3D, int] = {}
	for mover: AnimatableBody3D in level.find_children("*", "AnimatableBody3D", true, false):
		layers[mover] = mover.collision_layer
		mover.collision_layer = 0
	var source := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(mesh, source, level)
	for mover in layers:
		mover.collision_layer = layers[mover]
	return source


## One-way links down from each edge of the mesh that has a floor below it.
func _add_drops(mesh: NavigationMesh, world: EncounterKitWorld) -> void:
	for drop in _drops:
		NavigationServer3D.free_rid(drop)
	_drops.clear()
	if not world.body.drops():
		return
	var vertices := global_transform * mesh.get_vertices()
	var edges: Dictionary[PackedVector3Array, bool] = {}
	for index in mesh.get_polygon_count():
		var corners := mesh.get_polygon(index)
		for corner in corners.size():
			var one := vertices[corners[corner - 1]]
			var other := vertices[corners[corner]]
			if not edges.erase(PackedVector3Array([other, one])):
				edges[PackedVector3Array([one, other])] = true
	for edge in edges:
		var outwards := (edge[1] - edge[0]).cross(Vector3.DOWN).normalized()
		var count := ceili(edge[0].distance_to(edge[1]) / DROP_SPACING)
		for index in count:
			_add_drop(edge[0].lerp(edge[1], (index + 0.5) / count), outwards, world)


func _add_drop(ledge: Vector3, outwards: Vector3, world: EncounterKitWorld) -> void:
	var body := world.body
	var beyond := ledge + outwards * 3.0 * body.radius
	var knees := Vector3.UP * body.step()
	var landing := world.floor_at(beyond, body.step(), body.max_drop + body.step() / 8.0)
	if landing.is_empty() or ledge.y - landing.position.y < 1.5 * body.step():
		return
	if world.first_solid(ledge + knees, beyond + knees).is_empty():
		var drop := NavigationServer3D.link_create()
		NavigationServer3D.link_set_start_position(drop, ledge)
		NavigationServer3D.link_set_end_position(drop, landing.position)
		NavigationServer3D.link_set_bidirectional(drop, false)
		NavigationServer3D.link_set_map(drop, _map)
		_drops.append(drop)
