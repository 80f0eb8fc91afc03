extends SceneTree
## Answers the test vectors with the pure rules.


func _initialize() -> void:
	var file: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://questions.json"))
	var answers := {}
	for rule: String in file:
		if file[rule] is Array:
			answers[rule] = file[rule].map(Callable(self, "_" + rule))
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(answers))
	quit()


func _spiral(c: Dictionary) -> Dictionary:
	var point := EncounterKitSpiralRule.point(
		_in(c.start), _in(c.end), c.progress, c.radius, c.turns, c.phase, c.ramp, c.taper
	)
	return {"point": _out(point)}


func _pace(c: Dictionary) -> Dictionary:
	var progress := EncounterKitSpiralRule.progress_at(
		c.share, c.distance, c.radius, c.turns, c.ramp, c.taper
	)
	return {"progress": progress}


func _sector(c: Dictionary) -> Dictionary:
	var contains := EncounterKitSectorRule.contains(
		_in(c.eye), _in(c.facing), _in(c.point),
		c.radius, c.inner_radius, c.angle, c.vertical_angle, c.is_cone
	)
	return {"contains": contains}


func _patrol(c: Dictionary) -> Dictionary:
	var table := EncounterKitPatrolRule.timetable(c.legs, c.speed, c.pause)
	var posts := []
	for asked: Dictionary in c.posts:
		var post := EncounterKitPatrolRule.at(table, asked.clock, c.start)
		var facing := EncounterKitPatrolRule.swept(post.facing, post.stood, c.sweep_angle, c.sweep_period)
		posts.append({"feet": _out(post.feet), "facing": _out(facing), "stood": post.stood})
	return {"posts": posts}


func _turn(c: Dictionary) -> Dictionary:
	return {"turned": _out(EncounterKitPatrolRule.turned_towards(_in(c.facing), _in(c.wanted), c.most))}


func _suspicion(c: Dictionary) -> Dictionary:
	var meter := EncounterKitSuspicionRule.next(
		c.suspicion, c.sees, c.distance, c.sight_range, c.hears, c.notice_time, c.forget_time, c.delta
	)
	return {"next": meter}


func _hearing(c: Dictionary) -> Dictionary:
	return {"hears": EncounterKitSuspicionRule.hears(c.distance, c.hearing_radius, c.noise, c.is_muffled)}


func _lead(c: Dictionary) -> Dictionary:
	var time := EncounterKitLeadRule.time(_in(c.offset), _in(c.velocity), c.speed, c.head_start)
	var aim := EncounterKitLeadRule.aim(_in(c.offset), _in(c.velocity), c.speed, c.head_start)
	return {"time": time if is_finite(time) else -1.0, "aim": _out(aim)}


func _in(record: Dictionary) -> Vector3:
	return Vector3(record.x, record.y, record.z)


func _out(vector: Vector3) -> Dictionary:
	return {"x": vector.x, "y": vector.y, "z": vector.z}
