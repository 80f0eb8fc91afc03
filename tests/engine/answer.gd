extends SceneTree
## Loads level.json and level.glb, and writes what it finds about questions.json to answers.json.


func _initialize() -> void:
	await process_frame
	var questions: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://questions.json"))
	var encounter := EncounterKitRecording.from_file("res://level.json")
	var answers := {"loaded": encounter != null}
	if encounter:
		root.add_child(encounter)
		answers.merge(_ask_loader(encounter, questions))
	if FileAccess.file_exists("res://level.glb"):
		answers.merge(_ask_model(questions))
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(answers, "", true, true))
	quit()


func _ask_loader(encounter: Node3D, questions: Dictionary) -> Dictionary:
	var answers := {"poses": [], "inside": [], "values": [], "paths": {}}
	for asked: Dictionary in questions.get("poses", []):
		var motion: Variant = encounter.motions[asked.name]
		var present: bool = motion.is_present(asked.time)
		answers.poses.append({"matrix": _columns(motion.sample(asked.time)), "present": present})
	for asked: Dictionary in questions.get("inside", []):
		encounter.seek(asked.time)
		var sector: Variant = encounter.sectors[asked.name]
		answers.inside.append(asked.points.map(func(p: Array) -> bool: return sector.contains(Vector3(p[0], p[1], p[2]))))
	for asked: Dictionary in questions.get("values", []):
		answers["values"].append(encounter.curves[asked.name][asked.property].sample(asked.time))
	for title: String in encounter.paths:
		var path: Path3D = encounter.paths[title]
		answers.paths[title] = path.curve.get_baked_length()
	return answers


func _ask_model(questions: Dictionary) -> Dictionary:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file("res://level.glb", state)
	var model := document.generate_scene(state, questions.import_fps)
	root.add_child(model)
	var player: AnimationPlayer = model.find_child("AnimationPlayer")
	var answers := {"clips": player.get_animation_list(), "nodes": [], "bones": []}
	answers["length"] = player.get_animation("Encounter").length
	player.play("Encounter")
	for asked: Dictionary in questions.poses:
		player.seek(asked.time, true)
		var node: Node3D = model.find_child(asked.name.validate_node_name())
		answers.nodes.append(_columns(node.global_transform))
	for asked: Dictionary in questions.bones:
		player.seek(asked.time, true)
		var rig := model.find_child(asked.name.validate_node_name())
		var skeleton: Skeleton3D = rig.find_children("*", "Skeleton3D")[0]
		var places := []
		for bone in skeleton.get_bone_count():
			places.append(_columns(skeleton.global_transform * skeleton.get_bone_global_pose(bone))[3])
		answers.bones.append(places)
	return answers


func _columns(pose: Transform3D) -> Array:
	return [pose.basis.x, pose.basis.y, pose.basis.z, pose.origin].map(func(v: Vector3) -> Array: return [v.x, v.y, v.z])
