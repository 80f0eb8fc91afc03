extends SceneTree
## Fires each asked spiral in a world of its own, and writes down what its missiles do.

var _cases: Array[Case] = []


func _initialize() -> void:
	for asked: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://questions.json")):
		var world := SubViewport.new()
		world.own_world_3d = true
		_cases.append(Case.new(asked))
		world.add_child(_cases[-1])
		root.add_child(world)


func _process(_delta: float) -> bool:
	if not _cases.all(func(one: Case) -> bool: return one.is_done()):
		return false
	var answers := _cases.map(func(one: Case) -> Dictionary: return one.answer)
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(answers))
	return true


class Case:
	extends Node3D
	const WARM_UP := 2

	var answer := {"flights": {}, "hits": [], "finished": 0, "noses": []}
	var _asked: Dictionary
	var _spiral := EncounterKitSpiral.new()
	var _target := MeshInstance3D.new()
	var _launcher := Node3D.new()
	var _missiles := []
	var _step := -WARM_UP - 1

	func _init(asked: Dictionary) -> void:
		_asked = asked
		_spiral.configure(asked.spiral)
		_spiral.position = Vector3(5, 6, 7)
		_spiral.launched.connect(_missiles.append)
		_spiral.hit.connect(_on_hit)
		_spiral.finished.connect(func() -> void: answer.finished += 1)
		_target.name = "Target"
		_target.mesh = BoxMesh.new()
		_launcher.position = _vector(asked.launcher)
		for child: Node in [_spiral, _target, _launcher]:
			add_child(child)
		for box: Array in asked.get("walls", []):
			_add_wall(_vector(box[0]), _vector(box[1]))
		if asked.get("has_rig"):
			_add_rig()
		if asked.get("has_projectile"):
			_spiral.projectile = Node3D.new()
			_spiral.projectile.visible = false
			add_child(_spiral.projectile)

	## Once the trails have faded, nothing may be left.
	func is_done() -> bool:
		answer.left = _spiral.get_child(0, true).get_child_count() - 1
		return _step > 0 and not _spiral.is_firing() and _spiral.get_child(0, true).now == 0.0

	func _physics_process(_delta: float) -> void:
		for missile: Variant in _missiles.filter(is_instance_valid):
			_note(missile.number, missile.global_position)
			var model: Node3D = missile.get_child(0)
			answer.noses.append(model.global_basis.x.dot(missile.velocity.normalized()) * int(model.visible))
		_step += 1
		var track: Array = _asked.target
		if is_instance_valid(_target):
			_target.position = _vector(track[clampi(_step, 0, track.size() - 1)])
		if _step == 0:
			_spiral.fire(_launcher, [_target, Vector3(0, 2, -9)] if _asked.get("has_rig") else _target)
		if _step == _asked.get("free_target_on", -100):
			_target.free()
		if _step == _asked.get("shoot_down_on", -100):
			_missiles[0].free()
		if _step == _asked.get("cancel_on", -100):
			_spiral.cancel()

	func _note(number: int, place: Vector3) -> void:
		answer.flights.get_or_add(number, []).append([_step / 60.0, place.x, place.y, place.z])

	func _on_hit(place: Vector3, _normal: Vector3, struck: Node3D) -> void:
		var title := str(struck.name).left(4) if struck else ""
		answer.effects = _spiral.get_child(0, true).find_children("*", "Marker3D", false, false).size()
		answer.hits.append({"time": _step / 60.0, "place": [place.x, place.y, place.z], "on": title})

	func _add_rig() -> void:
		var skeleton := Skeleton3D.new()
		skeleton.set_bone_pose_position(skeleton.add_bone("Head"), Vector3(0, 3, 0))
		_target.add_child(skeleton)
		_spiral.impact_object = Marker3D.new()
		add_child(_spiral.impact_object)

	func _add_wall(centre: Vector3, size: Vector3) -> void:
		var wall := StaticBody3D.new()
		var shape := CollisionShape3D.new()
		shape.shape = BoxShape3D.new()
		shape.shape.size = size
		wall.name = "Wall"
		wall.position = centre
		wall.add_child(shape)
		add_child(wall, true)

	func _vector(parts: Array) -> Vector3:
		return Vector3(parts[0], parts[1], parts[2])
