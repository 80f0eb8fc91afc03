## Plays sent scenes one after another: godot --script drive.gd -- JOBS.json RESULTS.json
##
## A job has a `scene` and a number of `steps`. Its player is moved by one of:
##   replay  [x, y, z, crouch] on each step, for a player of our own that is swapped in
##   keys    [right, back, crouch, jump] on each step, pressed as input actions
##   follow  {to, crouch} on each step, steered to by input actions; a take-off adds {velocity, jump}
## `start` is where the built-in player begins, and `picture` a .jpg to save at the end.
## With `saves`, the result has the `changes` that the editor would store.
## `watch` lists Blender's names of objects to trace, and `ask` [node path, expression] pairs.
extends SceneTree

const DEADZONE := 0.2

var _take_off := {}


class OwnPlayer:
	extends CharacterBody3D
	var crouch := 0.0


func _initialize() -> void:
	RenderingServer.render_loop_enabled = false  # but for a picture
	var results := []
	for job: Dictionary in JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])):
		results.append(await _play(job))
	FileAccess.open(OS.get_cmdline_user_args()[1], FileAccess.WRITE).store_string(JSON.stringify(results))
	quit()


func _play(job: Dictionary) -> Dictionary:
	await process_frame
	var asked := Time.get_ticks_usec()
	var scene: Node3D = load(job.scene).instantiate()
	var result := {
		"events": [], "stops": [], "won": null, "player": [], "traces": {}, "answers": [],
		"microseconds": [], "hits": [], "flights": {},
	}
	if job.get("saves"):
		result.changes = _saved_changes(job.scene)
	if job.has("start"):
		scene.get_node("Player").position = _vector(job.start)
	if job.has("replay"):
		_swap_player(scene)
	root.add_child(scene)
	var names := {}
	for blender_name: String in scene.ids:
		names[scene.node_of(blender_name)] = blender_name
	scene.happened.connect(func(kind: String, actor: Node3D, time: float) -> void:
		result.events.append([kind, names.get(actor, str(actor.name)), time]))
	scene.stop_met.connect(func(stop: Node3D, _time: float) -> void: result.stops.append(names[stop]))
	scene.won.connect(func(time: float) -> void: result.won = time)
	var missiles := {}
	for spiral in scene.get_node("Spirals").get_children():
		spiral.launched.connect(func(missile: Node3D) -> void:
			missiles["%s %d" % [names[spiral], missile.number]] = missile)
		spiral.hit.connect(func(place: Vector3, _normal: Vector3, struck: Node3D) -> void:
			result.hits.append([scene.time, names.get(struck), _numbers(place)]))
	for step in int(job.steps):
		await physics_frame
		_move(scene, job, step)
		var began := Time.get_ticks_usec()
		await process_frame
		result.microseconds.append(Time.get_ticks_usec() - began)
		result.get_or_add("ready_after", Time.get_ticks_usec() - asked)
		result.player.append(_numbers(scene.player.global_position) + [scene.player.get(&"crouch")])
		for title: String in missiles:
			if is_instance_valid(missiles[title]):
				var pose: Transform3D = missiles[title].global_transform
				var row := [scene.time] + _numbers(pose.origin) + _numbers(pose.basis.z)
				result.flights.get_or_add(title, []).append(row)
		for blender_name: String in job.get("watch", []):
			var node: Node3D = scene.node_of(blender_name)
			var row := _numbers(node.global_position) + _numbers(node.global_basis.z.normalized())
			result.traces.get_or_add(blender_name, []).append(row)
	for question: Array in job.get("ask", []):
		var expression := Expression.new()
		expression.parse(question[1])
		result.answers.append(expression.execute([], scene.get_node(question[0])))
	if job.has("picture"):
		root.msaa_3d = Viewport.MSAA_4X
		RenderingServer.render_loop_enabled = true
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_jpg(job.picture, 0.88)
		RenderingServer.render_loop_enabled = false
	_press(Vector2.ZERO, false, false)
	scene.free()
	return result


## The settings of the level's nodes that the editor stores on saving the untouched scene.
func _saved_changes(path: String) -> Array:
	var opened: Node = load(path).instantiate(PackedScene.GEN_EDIT_STATE_MAIN)
	var saved := PackedScene.new()
	saved.pack(opened)
	opened.free()
	var state := saved.get_state()
	var changes := []
	for node in state.get_node_count():
		for index in 0 if state.get_node_type(node) else state.get_node_property_count(node):
			changes.append("%s:%s" % [state.get_node_path(node), state.get_node_property_name(node, index)])
	# A spiral's script sets this one, and does not run in the editor.
	return changes.filter(func(one: String) -> bool: return not one.ends_with("physics_priority"))


func _swap_player(scene: Node3D) -> void:
	var own := OwnPlayer.new()
	var collision := CollisionShape3D.new()
	collision.shape = CapsuleShape3D.new()
	collision.position.y = 1.0
	own.add_child(collision)
	scene.add_child(own)
	scene.player = own


func _move(scene: Node3D, job: Dictionary, step: int) -> void:
	if job.has("replay"):
		var row: Array = job.replay[step]
		scene.player.global_position = _vector(row)
		scene.player.crouch = row[3]
	elif job.has("keys"):
		var row: Array = job["keys"][mini(step, job["keys"].size() - 1)]
		_press(Vector2(row[0], row[1]), row[2], row[3])
	elif job.has("follow"):
		var row: Dictionary = job.follow[mini(step, job.follow.size() - 1)]
		var way: Vector3 = (_vector(row.to) - scene.player.global_position) * 60.0
		if row.has("velocity"):
			_take_off = row
		if _take_off:  # its keys are held until the jump before it has landed
			row = _take_off
			way = _vector(row.velocity)
			_take_off = row if scene.player.walker.is_airborne else {}
		var speed: float = lerpf(scene.body.walk_speed, scene.body.crouch_speed, scene.player.crouch)
		if scene.world:
			speed /= 1.0 + scene.world.drag_under(scene.player.global_position)
		_press(Vector2(way.x, way.z) / speed, row.crouch, row.get("jump", false))


func _press(stick: Vector2, crouches: bool, jumps: bool) -> void:
	if stick.length() > 1e-3:
		stick = stick.normalized() * lerpf(DEADZONE, 1.0, minf(stick.length(), 1.0))
	var strengths := {
		"right": stick.x, "left": -stick.x, "back": stick.y, "forward": -stick.y,
		"crouch": float(crouches), "jump": float(jumps),
	}
	for action: String in strengths:
		if strengths[action] > 0.0:
			Input.action_press("encounter_" + action, strengths[action])
		else:
			Input.action_release("encounter_" + action)


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func _numbers(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]
