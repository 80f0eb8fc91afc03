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


func _door(c: Dictionary) -> Dictionary:
	var gap := _leaf(c).gap(_in(c.point))
	return {"gap": gap if is_finite(gap) else -1.0}


func _throw(c: Dictionary) -> Dictionary:
	return {"point": _out(EncounterKitThrowRule.point(_in(c.hand), _in(c.facing), c.seconds, c.gravity))}


func _mission(c: Dictionary) -> Dictionary:
	var rule := EncounterKitMissionRule.new()
	var deeds := []
	var after := []
	rule.doors.assign(c.doors.map(_leaf))
	rule.items.assign(c.items.map(_place.bind([])))
	rule.stops.assign((c.stops + [c.goal]).map(_place.bind(c.doors)))
	rule.any_order = c.any_order
	rule.lose_on = EncounterKitMissionRule.LoseOn[c.lose_on]
	rule.is_blocked = func(from: Vector3, to: Vector3, _reached: AABB) -> bool:
		return c.walls.any(func(wall: Dictionary) -> bool: return _box(wall).intersects_segment(from, to) != null)
	rule.done.connect(func(kind: String, id: String) -> void: deeds.append("%s %s" % [kind.to_upper(), id]))
	for visit: Dictionary in c.visits:
		deeds.clear()
		rule.visit(_in(visit.feet), visit.time, visit.using)
		rule.suffer(visit.event.to_lower(), "Guard")
		after.append({"deeds": ", ".join(deeds), "opened": ", ".join(rule.opened), "at_hand": rule.at_hand})
	return {"after": after}


func _leaf(record: Dictionary) -> EncounterKitDoorRule:
	var door := EncounterKitDoorRule.new()
	door.id = record.id
	door.foot = _in(record.position)
	door.facing = _in(record.facing)
	door.size = Vector3(record.width, record.height, record.thickness)
	door.is_locked = record.get("is_locked", false)
	door.needs = record.get("needs_id", "")
	return door


func _place(record: Dictionary, doors: Array) -> EncounterKitMissionRule.Place:
	var place := EncounterKitMissionRule.Place.new()
	place.id = record.id
	place.box = _box(record)
	place.door_id = record.id if doors.any(func(door: Dictionary) -> bool: return door.id == record.id) else ""
	place.is_switch = record.get("is_switch", false)
	place.duration = record.get("duration", 0.0)
	return place


func _box(record: Dictionary) -> AABB:
	return AABB(_in(record.low), _in(record.high) - _in(record.low))


func _in(record: Dictionary) -> Vector3:
	return Vector3(record.x, record.y, record.z)


func _out(vector: Vector3) -> Dictionary:
	return {"x": vector.x, "y": vector.y, "z": vector.z}
