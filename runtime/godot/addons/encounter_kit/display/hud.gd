class_name EncounterKitHud
extends Control
## The player's state, the next stops, what it holds, the tally, the controls, and guards' meters.

## By a guard's state.
const COLORS: Array[Color] = [
	Color(0.45, 0.85, 1.0), Color(1.0, 0.75, 0.15), Color(1.0, 0.22, 0.16), Color(0.7, 0.85, 0.6)
]
const SAFE := Color(0.45, 0.92, 0.55)
const GOLD := Color(1.0, 0.82, 0.3)
const VIOLET := Color(0.8, 0.65, 1.0)
const PALE := Color(1, 1, 1, 0.85)
const SHADE := Color(0.04, 0.05, 0.08, 0.72)
const MARGIN := 18.0
const METER_RADIUS := 15.0
const TEXTURE_RADIUS := METER_RADIUS + 5.0
## Seconds for which a hit or a catch reddens the screen's edge.
const FLASH_TIME := 0.5

@export var encounter: EncounterKitEncounter
@export var show_keys := true

var _counts := {"spotted": 0, "hit": 0, "caught": 0}
var _hurt_at := -INF
var _latest := ""
var _verdict := ""
var _panel := StyleBoxFlat.new()
# Drawing a smooth circle anew for each guard on each frame costs as much as moving the guard.
var _disc := _round_texture(-1.0, METER_RADIUS + 3.0)
var _ring := _round_texture(METER_RADIUS - 2.75, METER_RADIUS + 0.75)
var _keys_line := ""
var _keys_second := -1


func _ready() -> void:
	set_anchors_and_offsets_preset(PRESET_FULL_RECT)
	add_to_group(EncounterKitSnapshot.GROUP)
	mouse_filter = MOUSE_FILTER_IGNORE
	_panel.bg_color = SHADE
	_panel.set_corner_radius_all(8)
	if encounter:
		encounter.happened.connect(_count)
		encounter.won.connect(func(time: float) -> void: _verdict = "Won in %.1f s" % time)
		encounter.failed.connect(_note_loss)


func _process(_delta: float) -> void:
	queue_redraw()


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"encounter_restart") and get_tree().current_scene:
		get_tree().reload_current_scene()


func _draw() -> void:
	if not (encounter and encounter.simulation):
		return
	var state := ["Hidden", SAFE]
	var worst := 0
	for actor in encounter.simulation.actors:
		if is_instance_valid(actor):
			_draw_meter(actor)
			var is_alert := actor.mind.state == EncounterKitMind.State.ALERT
			var is_wary := actor.mind.state == EncounterKitMind.State.SUSPICIOUS or actor.mind.notices
			worst = maxi(worst, 3 if is_alert and actor.mind.notices else 2 if is_alert else int(is_wary))
	if worst:
		state = [["Suspected", COLORS[1]], ["Hunted", COLORS[2]], ["Seen", COLORS[2]]][worst - 1]
	for stop in encounter.mission.wanted():
		_draw_beacon(stop.global_position)
	_draw_lines([[state[0], 24, state[1]]] + _details(), Vector2(MARGIN, MARGIN), 0.0)
	if _verdict:
		var color := COLORS[2] if encounter.has_failed() else GOLD
		_draw_lines([[_verdict, 40, color], [_tally(), 16, PALE]], size * Vector2(0.5, 0.2), 0.5)
	var at_hand := encounter.mission.at_hand()
	if at_hand:
		_draw_lines([_prompt(at_hand)], size * Vector2(0.5, 0.68), 0.5)
	if show_keys:
		if int(encounter.time) != _keys_second:
			_keys_second = int(encounter.time)
			_keys_line = _keys()
		_draw_lines([[_keys_line, 14, PALE]], Vector2(size.x / 2.0, size.y - MARGIN - 36.0), 0.5)
	var flash := 1.0 - (encounter.time - _hurt_at) / FLASH_TIME
	if flash > 0.0:
		draw_rect(Rect2(Vector2.ZERO, size), Color(COLORS[2], 0.6 * flash), false, 28.0)


func _note_loss(actor: Node3D, _time: float) -> void:
	_verdict = "Lost: %s by %s" % [_latest, actor.name] if actor else "Lost"


func _prompt(thing: Node3D) -> Array:
	var door := thing as EncounterKitDoor
	if not door or door.rule.needs in encounter.mission.rule.held:
		return ["%s: %s %s" % [_key_of("use"), "open" if door else "use", thing.name], 20, VIOLET]
	var has_need := is_instance_valid(door.needs) and not door.is_barred
	return ["%s needs %s" % [door.name, door.needs.name] if has_need else "%s is locked" % door.name, 20, COLORS[1]]


func _count(kind: String, _actor: Node3D, time: float) -> void:
	if kind in _counts and not _verdict:
		_counts[kind] += 1
		_latest = kind
	if kind == "hit" or kind == "caught":
		_hurt_at = time


func _tally() -> String:
	var parts := PackedStringArray()
	for kind: String in ["spotted", "hit", "caught"]:  # a save as text sorts a dictionary
		if _counts[kind]:
			parts.append("%s %d×" % [kind.capitalize(), _counts[kind]])
	return "   ".join(parts) if parts else "Never spotted"


func _details() -> Array:
	var lines := [["%.1f s   %s" % [encounter.time, _tally()], 14, PALE]]
	var wanted := encounter.mission.wanted().map(func(stop: Node) -> String: return stop.name)
	if wanted:
		var count := encounter.stops.size()
		var share := "  (%d of %d)" % [encounter.stops_met + 1, count] if count > 1 else ""
		lines.append(["Reach %s%s" % [" or ".join(wanted), share], 16, GOLD])
	for item: Variant in encounter.mission.items:
		if is_instance_valid(item) and item.is_held:
			var left := encounter.mission.seconds_left(item)
			var note := ": %.1f s" % left if is_finite(left) else ": on" if item.is_switch else ""
			lines.append([item.name + note, 16, VIOLET])
	var surface := encounter.target.surface
	if surface:
		var words := PackedStringArray([surface.name.capitalize()])
		var marks := {
			"slow": surface.drag >= 0.25, "loud": surface.noise > 1.0,
			"quiet": surface.noise < 1.0, "conceals": surface.concealment > 0.0,
		}
		words.append_array(marks.keys().filter(func(word: String) -> bool: return marks[word]))
		lines.append([" · ".join(words), 14, PALE])
	if encounter.player is EncounterKitPlayer and encounter.world.link_at(encounter.target.feet):
		var link := encounter.world.link_at(encounter.target.feet)
		lines.append(["%s: take %s" % [_key_of("jump"), link.name], 16, COLORS[0]])
	return lines


func _keys() -> String:
	var hints := PackedStringArray()
	if encounter.player is EncounterKitPlayer:
		hints.append(" ".join(["forward", "left", "back", "right"].map(_key_of)) + ": move")
		hints.append(_key_of("crouch") + ": crouch")
		hints.append(_key_of("throw") + ": throw")
		if encounter.body.jump_height > 0.0:
			hints.append(_key_of("jump") + ": jump")
	if encounter.mission.items:
		hints.append(_key_of("use") + ": use")
	hints.append("%s %s or click: look" % [_key_of("turn_left"), _key_of("turn_right")])
	hints.append(_key_of("view") + ": view")
	hints.append(_key_of("restart") + ": restart")
	return "      ".join(hints)


static func _key_of(action: String) -> String:
	var events := InputMap.action_get_events("encounter_" + action)
	return events[0].as_text().trim_suffix(" - Physical").trim_suffix(" (Physical)") if events else "?"


## Each line is its text, size and colour. `anchor` is the share of the box that is left of `place`.
func _draw_lines(lines: Array, place: Vector2, anchor: float) -> void:
	const PADDING := Vector2(14, 8)
	var font := get_theme_default_font()
	var box := Vector2.ZERO
	for line: Array in lines:
		var extent := font.get_string_size(line[0], HORIZONTAL_ALIGNMENT_LEFT, -1, line[1])
		box = Vector2(maxf(box.x, extent.x), box.y + extent.y)
	place.x -= anchor * (box.x + 2.0 * PADDING.x)
	draw_style_box(_panel, Rect2(place, box + 2.0 * PADDING))
	var alignment := HORIZONTAL_ALIGNMENT_CENTER if anchor else HORIZONTAL_ALIGNMENT_LEFT
	place += PADDING
	for line: Array in lines:
		var baseline := place + Vector2(0, font.get_ascent(line[1]))
		draw_string(font, baseline, line[0], alignment, box.x + 1.0, line[1], line[2])
		place.y += font.get_height(line[1])


func _draw_meter(actor: EncounterKitActor) -> void:
	var mind := actor.mind
	var is_alert := mind.state == EncounterKitMind.State.ALERT
	if mind.suspicion == 0.0 and not is_alert and mind.state != EncounterKitMind.State.SUSPICIOUS:
		return
	var color := COLORS[mind.state] if is_alert or mind.suspicion >= 0.5 else Color.WHITE
	var head := actor.eye() if actor.sector else actor.origin + Vector3.UP * encounter.body.height
	var centre := _on_screen(head + Vector3.UP * 0.4, Vector2.UP * METER_RADIUS)
	var filled := TAU * (1.0 if is_alert else mind.suspicion)
	var square := Rect2(centre, Vector2.ZERO).grow(TEXTURE_RADIUS)
	draw_texture_rect(_disc, square, false, SHADE)
	if filled == TAU:
		draw_texture_rect(_ring, square, false, color)
	elif filled > 0.0:
		draw_arc(centre, METER_RADIUS - 1.0, -PI / 2.0, filled - PI / 2.0, 32, color, 3.5, true)
	var corner := centre + Vector2(-METER_RADIUS, 7.0)
	var mark := "!" if is_alert else "?"
	var font := get_theme_default_font()
	draw_string(font, corner, mark, HORIZONTAL_ALIGNMENT_CENTER, 2.0 * METER_RADIUS, 19, color)


## White between two radii, in pixels.
static func _round_texture(inner: float, outer: float) -> Texture2D:
	var texture := GradientTexture2D.new()
	texture.gradient = Gradient.new()
	texture.gradient.offsets = [inner - 0.5, inner + 0.5, outer - 0.5, outer + 0.5].map(
		func(radius: float) -> float: return radius / TEXTURE_RADIUS
	)
	texture.gradient.colors = [Color.TRANSPARENT, Color.WHITE, Color.WHITE, Color.TRANSPARENT]
	texture.fill = GradientTexture2D.FILL_RADIAL
	texture.fill_from = Vector2(0.5, 0.5)
	texture.fill_to = Vector2(1.0, 0.5)
	return texture


func _draw_beacon(place: Vector3) -> void:
	var centre := _on_screen(place + Vector3.UP * encounter.body.height, Vector2.ZERO)
	for layer: Array in [[11.0, SHADE], [8.0, GOLD]]:
		var corners := PackedVector2Array()
		for side: Vector2 in [Vector2.UP, Vector2.RIGHT, Vector2.DOWN, Vector2.LEFT]:
			corners.append(centre + side * layer[0])
		draw_colored_polygon(corners, layer[1])
	var label := "%d m" % roundi(place.distance_to(encounter.target.feet))
	var corner := centre + Vector2(-40, 26)
	var font := get_theme_default_font()
	draw_string_outline(font, corner, label, HORIZONTAL_ALIGNMENT_CENTER, 80, 13, 5, SHADE)
	draw_string(font, corner, label, HORIZONTAL_ALIGNMENT_CENTER, 80, 13, GOLD)


## What is out of view is drawn at the screen's edge, on its side.
func _on_screen(point: Vector3, shift: Vector2) -> Vector2:
	var camera := get_viewport().get_camera_3d()
	if not camera:
		return -size
	var middle := size / 2.0
	var room := middle - Vector2(2.5, 4.0) * MARGIN
	var local := camera.to_local(point)
	var offset := Vector2(local.x, 1e-3 - local.y).normalized() * size.length()
	if local.z < -0.05:  # not its near plane, which may be cutting a roof away
		offset = camera.unproject_position(point) + shift - middle
	var beyond := offset.abs() / room
	return middle + offset / maxf(maxf(beyond.x, beyond.y), 1.0)
