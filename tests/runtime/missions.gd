## More cases, for test_godot_missions.py.
extends "res://cases.gd"


## Holds each of `presses` for its steps. It `reloads` into a new scene before some of the steps.
func pressed_keys() -> Dictionary:
	var trace := []
	var models := []
	var prompts := {}
	scene.player.position = Vector3(job.start[0], job.start[1], job.start[2])
	await _step()
	for press: Array in job.presses:
		for index in int(press[1]):
			if trace.size() in PackedInt32Array(job.get("reloads", [])):
				await _reload()
			await physics_frame
			for action: String in ["left", "right", "use", "throw"]:
				if action in press[0]:
					Input.action_press("encounter_" + action)
				else:
					Input.action_release("encounter_" + action)
			await process_frame
			trace.append([_numbers(scene.feet())] + scene.simulation.actors.map(_place_of))
			models.append(_models())
			if scene.mission.at_hand():
				prompts[scene.get_node("Overlay/Hud")._prompt(scene.mission.at_hand())[0]] = true
	for action: String in ["left", "right", "use", "throw"]:
		Input.action_release("encounter_" + action)
	return {"trace": trace, "models": models, "prompts": prompts.keys(), "hud": scene.get_node("Overlay/Hud")._details()}


## A game that frees a key once it is taken, and goes on from a save that it made there and then.
func freed_key() -> Array:
	var saves := []
	scene.key_taken.connect(func(key: EncounterKitItem, _time: float) -> void:
		key.queue_free()
		saves.append(scene.save_state()))
	await _step()
	scene.player.position.x = 1.5
	await _until(0.2)
	await _reload()
	scene.player.position.x = 4.5
	scene.use()
	await _until(0.4)
	return [saves.size(), scene.has_node("Items/Card"), scene.node_of("Gate").is_open]


## How far a body with no Legs gets by Godot's own collision, first without the key.
func plain_body() -> Array:
	var found := []
	scene.player.get_child(0).shape.radius = 0.3
	for start: float in [3.5, 1.5]:
		await _step()
		scene.player.position.x = start
		for _index in 100:
			scene.use()
			scene.player.velocity = Vector3(3, 0, 0)
			scene.player.move_and_slide()
			await _step()
		found.append(scene.player.position.x)
	return found


func _open() -> void:
	super()
	var note := func(kind: String, node: Node3D, time: float) -> void: events.append([kind, str(node.name), time])
	scene.key_taken.connect(func(key: Node3D, time: float) -> void: note.call("taken", key, time))
	scene.door_opened.connect(func(door: Node3D, time: float) -> void: note.call("opened", door, time))
	scene.failed.connect(func(guard: Node3D, time: float) -> void: note.call("failed", guard, time))
	scene.switched.connect(func(item: Node3D, is_on: bool, time: float) -> void:
		note.call("on" if is_on else "off", item, time))
	scene.stop_met.connect(func(stop: Node3D, time: float) -> void:
		note.call("won" if scene.has_won() else "reached", stop, time))
	scene.distraction_landed.connect(func(place: Vector3, time: float) -> void:
		events.append(["landed", _numbers(place), time]))


func _place_of(actor: EncounterKitActor) -> Array:
	return _numbers(actor.global_position)


## Where each of the watched objects is drawn, or null.
func _models() -> Array:
	return job.get("watch", []).map(func(title: String) -> Variant:
		for node: Node in _all_under(scene.get_node("Scenery")) + _all_under(scene.get_node("Actors")):
			if EncounterKitModel.id_of(node) == scene.ids[title] and _all_under(node).any(_is_drawn):
				return _numbers(node.global_position)
		return null)
