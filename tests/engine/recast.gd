# Bakes a navigation mesh from the triangles in questions.json, and finds the walks asked for.
extends SceneTree


func _initialize() -> void:
	var asked: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://questions.json"))
	var faces := PackedVector3Array()
	for corner: Array in asked.corners:
		faces.append(_vector(corner))
	var source := NavigationMeshSourceGeometryData3D.new()
	source.add_faces(faces, Transform3D.IDENTITY)
	var mesh := NavigationMesh.new()
	for setting: String in asked.settings:
		mesh.set(setting, asked.settings[setting])
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)

	var map := NavigationServer3D.map_create()
	NavigationServer3D.map_set_cell_size(map, mesh.cell_size)
	NavigationServer3D.map_set_cell_height(map, mesh.cell_height)
	NavigationServer3D.map_set_use_async_iterations(map, false)
	NavigationServer3D.map_set_active(map, true)
	var region := NavigationServer3D.region_create()
	NavigationServer3D.region_set_use_async_iterations(region, false)
	NavigationServer3D.region_set_navigation_mesh(region, mesh)
	NavigationServer3D.region_set_map(region, map)
	for tick in 5:
		await physics_frame

	var walks := []
	for ends: Array in asked.pairs:
		var query := NavigationPathQueryParameters3D.new()
		query.map = map
		query.start_position = _vector(ends[0])
		query.target_position = _vector(ends[1])
		query.path_search_max_polygons = 0
		var found := NavigationPathQueryResult3D.new()
		NavigationServer3D.query_path(query, found)
		walks.append(Array(found.path).map(func(p: Vector3) -> Array: return [p.x, p.y, p.z]))
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(walks))
	quit()


func _vector(values: Array) -> Vector3:
	return Vector3(values[0], values[1], values[2])
