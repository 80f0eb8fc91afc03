## Uses sent scenes as a gameplay programmer does: godot --script cases.gd -- JOBS.json RESULTS.json
##
## A job names a `scene` and the `case` below that is run on it. It may take `steps` at most.
extends SceneTree

const STOCK := preload("res://stock_player.gd")

var scene: EncounterKitEncounter
var job: Dictionary
var events := []


func _initialize() -> void:
	RenderingServer.render_loop_enabled = false
	var results := []
	for one: Dictionary in JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])):
		job = one
		events = []
		await process_frame
		_open()
		results.append({"found": await call(job.case), "events": events})
		scene.free()
	FileAccess.open(OS.get_cmdline_user_args()[1], FileAccess.WRITE).store_string(JSON.stringify(results))
	quit()


## By Blender's name, at each of `times`: the corners of what is drawn, and of what collides.
func bounds() -> Array:
	var found := []
	for time: float in job.times:
		await _until(time)
		var drawn := {}
		var solid := {}
		for mesh: MeshInstance3D in _all_under(scene).filter(_is_drawn):
			_grow(drawn, _name_of(mesh), mesh.global_transform * mesh.mesh.get_faces())
		for body in scene.get_node("Collision").get_children():
			var shape: CollisionShape3D = body.get_node("Shape")
			if not shape.disabled:
				_grow(solid, "all", shape.global_transform * shape.shape.get_faces())
		found.append({"drawn": drawn, "solid": solid.all})
	return found


func materials() -> Dictionary:
	var found := {}
	for mesh: MeshInstance3D in _all_under(scene.get_node("Scenery")).filter(_is_drawn):
		for surface in mesh.mesh.get_surface_count():
			var material := mesh.get_active_material(surface) as StandardMaterial3D
			if material:
				found[material.resource_name] = [material.albedo_texture != null, material.transparency != 0]
	return found


## Whether the camera has the player in clear view, and the lights that reach it.
func indoors() -> Array:
	await _until(0.5)
	var camera := root.get_camera_3d()
	var chest := scene.feet() + Vector3.UP
	var nearest: Vector3 = camera.get_frustum()[0].intersects_segment(camera.global_position, chest)
	var lights := scene.find_children("*", "DirectionalLight3D").filter(func(light: Light3D) -> bool:
		return not light.shadow_enabled or scene.world.line_of_sight(chest, chest + light.global_basis.z * 50.0))
	var is_seen := camera.is_position_in_frustum(chest) and scene.world.line_of_sight(nearest, chest)
	return [is_seen, camera.global_position.distance_to(chest), lights.size()]


func chase() -> Array:
	var places := []
	while scene.time < job.steps / 60.0 - 0.1 and not events.any(_is_catch):
		await _step()
		places.append(_numbers(scene.node_of("Dog").global_position))
	return places


func freed_door() -> Array:
	await _until(2.0)
	scene.get_node("Collision/Door").queue_free()
	return await chase()


func added_wall() -> Array:
	scene.get_node("Collision/Door").free()
	await _step()
	scene.add_child(_box(StaticBody3D.new(), Vector3(0.4, 2, 3), Vector3(3, 1, -4)))
	return await chase()


func other_body() -> Array:
	scene.body.radius = 0.25
	scene.get_node("Collision/Door").free()
	return await chase()


func off_stage() -> Array:
	await _step()
	root.remove_child(scene)
	await process_frame
	root.add_child(scene)
	await _step()
	scene.load_state(scene.save_state())
	return [Array(scene.save_state().freed), scene.get_node("Collision").get_child_count()]


func checkpoint() -> void:
	await _until(2.0)
	var state := scene.save_state()
	scene.happened.connect(func(_kind: String, _actor: Node3D, _time: float) -> void: scene.load_state(state))
	for _index in 80:
		await _step()


func hit_box() -> Array:
	await _until(0.5)
	scene.node_of("Dog").add_child(_box(StaticBody3D.new(), Vector3.ONE, Vector3.ZERO))
	return await chase()


func switched_off() -> Array:
	var dog: EncounterKitActor = scene.node_of("Dog")
	await _until(0.5)
	dog.set(job.setting, job.off)
	var stood := dog.global_position
	await _until(4.0)
	var found := [dog.global_position.distance_to(stood), events.any(_is_catch)]
	dog.set(job.setting, job.on)
	await chase()
	return found


## Places and velocities of the patrol, as it is slowed, stopped, moved and switched.
func patrol_orders() -> Array:
	var guard: EncounterKitActor = scene.node_of("Walker")
	var patrol := guard.get_node("Patrol")
	var found := []
	var orders: Array[Callable] = [
		func() -> void: patrol.speed = 3.0,
		func() -> void: guard.global_position += Vector3(0, 0, 2),
		func() -> void: patrol.enabled = false,
		func() -> void: guard.teleport(guard.global_position + Vector3(0, 0, 1)),
		func() -> void: patrol.enabled = true,
		func() -> void: patrol.speed = 0.0,
	]
	await _until(1.0)
	for order in orders:
		order.call()
		await _until(scene.time + 1.0)
		found.append(_numbers(guard.global_position) + [guard.velocity.x])
	return found


func noise() -> Dictionary:
	var dog: EncounterKitActor = scene.node_of("Sleeper")
	var found := {"states": [], "nearest": INF}
	var place := Vector3(-4, 0, 12)
	dog.state_changed.connect(func(state: int, _before: int) -> void: found.states.append(state))
	await _step()
	found.muffled = scene.make_noise(place, 9.0).size()
	found.hearers = scene.make_noise(place, 14.0).map(_name_of)
	while found.states.size() < 3 and scene.time < job.steps / 60.0 - 0.1:
		await _step()
		found.nearest = minf(found.nearest, EncounterKitBody.on_ground(dog.global_position, place).length())
	found.end = _numbers(dog.global_position)
	return found


func pressed() -> Array:
	scene.player.position.z = job.z
	await _until(job.steps / 60.0 - 0.2)
	return _numbers(scene.player.global_position)


## The clip that plays, and how fast the planted foot slides, at each of `speeds`.
func gaits() -> Array:
	var guard: EncounterKitActor = scene.node_of("Guard")
	var skeleton: Skeleton3D = _all_under(guard).filter(func(node: Node) -> bool: return node is Skeleton3D)[0]
	var found := []
	for speed: float in job.speeds:
		guard.get_node("Patrol").speed = speed
		await _until(scene.time + 0.5)
		var feet := []
		for _index in 70:
			await _step()
			feet.append(_numbers(skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(job.bone)).origin))
		found.append([guard.get_node("Gait").clip, feet])
	return found


func floors_hit() -> int:
	await _step()
	var count := 0
	for body in scene.get_node("Collision").get_children():
		var place: Vector3 = body.get_node("Shape").global_position
		count += int(scene.world.first_solid(place + Vector3.UP, place + Vector3.DOWN).get("collider") == body)
	return count


## With `reload_at`, it goes on in a new instance from a save that has been through a text file.
func bot() -> Dictionary:
	var trace := []
	await _step()
	var start := scene.feet()
	while not scene.get_node("Bot").is_finished:
		if absf(scene.time - job.get("reload_at", -1.0)) < 1e-3:
			await _reload()
		await _step()
		trace.append(_numbers(scene.feet()))
	var played: EncounterKitBot = scene.get_node("Bot")
	var findings := played.findings.map(func(one: Dictionary) -> Array: return [one.kind, one.actor, _numbers(one.place)])
	return {
		"passed": played.has_passed(), "time": scene.time, "findings": findings, "trace": trace,
		"start": _numbers(start), "route_time": scene.route.times[-1], "report": played.report(),
	}


func stands() -> Array:
	await _until(0.5)
	return _numbers(scene.player.global_position)


## Each actor's place and meter on each step. It `reloads` into a new scene, or `rewinds` this one.
func replayed() -> Array:
	var trace := []
	var saved := {}
	while scene.time < job.until:
		var step := roundi(scene.time * 60.0)
		if step in PackedInt32Array(job.get("reloads", [])):
			await _reload()
		if step == 20 and scene.has_node("Actors/Doomed"):
			scene.get_node("Actors/Doomed").queue_free()
		if step == 30:
			scene.make_noise(Vector3(-8, 0, 4), 4.0)
			scene.node_of("Walker").patrol.speed = 2.5
		if job.has("rewinds") and step == job.rewinds[0]:
			saved = {"state": scene.save_state(), "steps": trace.size(), "events": events.size()}
		if saved and step == job.get("rewinds", [0, 0])[1]:
			scene.load_state(saved.state)
			trace.resize(saved.steps)
			events.resize(saved.events)
			job.erase("rewinds")
		await _step()
		var row := _numbers(scene.feet()) + [scene.simulation.actors.size()]
		for title: String in job.watch:
			row += _numbers(scene.node_of(title).global_position)
		trace.append(row)
	return trace


func _open() -> void:
	scene = load(job.scene).instantiate()
	if job.has("stock"):
		var own: CharacterBody3D = STOCK.new() if job.stock == "legs" else CharacterBody3D.new()
		var shape := CollisionShape3D.new()
		shape.shape = CapsuleShape3D.new()  # as Godot makes it: 2 m tall, round its origin
		own.position = scene.get_node("Player").position
		own.add_child(shape)
		if job.stock == "legs":
			var legs := EncounterKitLegs.new()
			legs.name = "Legs"
			own.add_child(legs)
			own.position.y += 1.0
		else:
			shape.position.y = 1.0
		scene.add_child(own)
		scene.player = own
	if job.case == "bot":
		var player := EncounterKitBot.new()
		player.name = "Bot"
		scene.add_child(player)
	root.add_child(scene)
	scene.happened.connect(func(kind: String, actor: Node3D, time: float) -> void:
		events.append([kind, str(actor.name), time]))


func _reload() -> void:
	var text := var_to_str(scene.save_state())
	scene.free()
	await process_frame
	_open()
	scene.load_state(str_to_var(text))


func _step() -> void:
	await physics_frame
	await process_frame


func _until(time: float) -> void:
	await _step()
	while scene.time < time - 1e-4:
		await _step()


func _box(body: Node3D, size: Vector3, place: Vector3) -> Node3D:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	body.position = place
	body.add_child(shape)
	return body


func _all_under(node: Node) -> Array:
	var found := [node]
	for child in node.get_children(true):
		found += _all_under(child)
	return found


func _is_drawn(node: Node) -> bool:
	var is_mesh: bool = node is MeshInstance3D and node.mesh is ArrayMesh and node.is_visible_in_tree()
	return is_mesh and node.global_basis.x.length() + node.global_basis.y.length() > 1e-3


func _is_catch(event: Array) -> bool:
	return event[0] == "caught"


func _name_of(node: Node) -> String:
	while not EncounterKitModel.id_of(node):
		node = node.get_parent()
	var found: Variant = scene.ids.find_key(EncounterKitModel.id_of(node))
	return found if found else str(node.name)


func _grow(boxes: Dictionary, key: String, points: PackedVector3Array) -> void:
	var box: Array = boxes.get(key, _numbers(points[0]) + _numbers(points[0]))
	for point in points:
		for axis in 3:
			box[axis] = minf(box[axis], point[axis])
			box[axis + 3] = maxf(box[axis + 3], point[axis])
	boxes[key] = box


func _numbers(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]
