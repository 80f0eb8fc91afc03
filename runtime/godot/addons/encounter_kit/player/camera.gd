class_name EncounterKitCamera
extends Camera3D
## Follows the player. It rises over a wall that is in the way, and cuts away a roof.
## It leaves the view to a player that has a camera of its own.

const STEEPEST := deg_to_rad(86.0)
const RISE_STEP := deg_to_rad(6.0)
## Metres that it keeps from walls.
const CLEARANCE := 0.25
## 1/s: how fast it settles.
const EASING := 8.0
## Metres above the player's head within which something is a roof.
const HIGHEST_ROOF := 12.0
## Of the player's height: where walls are cut.
const CUT := 1.1
const CUT_PITCH := deg_to_rad(66.0)
## Seconds in which a roof is cut away.
const CUT_TIME := 0.25

@export var encounter: EncounterKitEncounter
@export var first_person := false
## Its `fov` holds in the third person.
@export_range(1, 179, 0.1, "degrees") var first_person_fov := 70.0
@export_range(1, 40, 0.1, "or_greater", "suffix:m") var distance := 15.0
## How far it looks down on the player.
@export_range(0, 86, 0.1, "degrees") var pitch := 48.0
## Off, it closes in on the player under a roof.
@export var cut_away_roofs := true
@export_range(0, 1, 0.01, "or_greater", "suffix:°/px") var mouse_speed := 0.2
@export_range(0, 720, 1, "suffix:°/s") var turn_rate := 140.0

var _look_down := 0.0  # in the first person
var _focus := Vector3.INF
var _pitch := 0.0
var _distance := 0.0
var _cut := 0.0  # from 0 to 1

@onready var _yaw := global_rotation.y
@onready var _third_person_fov := fov
@onready var _near := near


func _ready() -> void:
	process_physics_priority = EncounterKitEncounter.PRIORITY + 1


func _unhandled_input(event: InputEvent) -> void:
	if not current:
		return
	var button := event as InputEventMouseButton
	var motion := event as InputEventMouseMotion
	if event.is_action_pressed(&"encounter_view"):
		first_person = not first_person
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_LEFT:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_UP:
		distance = maxf(distance / 1.1, 1.0)
	elif button and button.pressed and button.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		distance *= 1.1
	elif motion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn := motion.screen_relative * mouse_speed
		_yaw -= deg_to_rad(turn.x)
		if first_person:
			_look_down = clampf(_look_down + deg_to_rad(turn.y), -STEEPEST, STEEPEST)
		else:
			pitch = clampf(pitch + turn.y, 0.0, rad_to_deg(STEEPEST))


func _physics_process(delta: float) -> void:
	if not (encounter and encounter.world and is_instance_valid(encounter.player)):
		return
	var is_first := not _focus.is_finite()
	if is_first:
		var own := encounter.player.find_children("*", "Camera3D", true, false)
		if own and own[0] != self:
			(own[0] as Camera3D).make_current()
	if not current:
		_focus = Vector3.ZERO
		return
	var turn := Input.get_axis(&"encounter_turn_right", &"encounter_turn_left")
	_yaw += turn * deg_to_rad(turn_rate) * delta
	var share := 1.0 if is_first else 1.0 - exp(-EASING * delta)
	var head := encounter.target.sight_point
	_focus = head if is_first or first_person else _focus.lerp(head, share)
	if encounter.player is EncounterKitPlayer:
		encounter.player.visible = not first_person
	fov = first_person_fov if first_person else _third_person_fov
	var is_cut := cut_away_roofs and not first_person and _is_roofed(head)
	var cut_before := _cut
	_cut = move_toward(_cut, float(is_cut), 1.0 if is_first or first_person else delta / CUT_TIME)
	if cut_before > 0.0 and _cut == 0.0:
		set_perspective(fov, _near, far)
	if first_person:
		global_transform = Transform3D(_looking(_look_down), head)
		return
	var wanted := maxf(CUT_PITCH, deg_to_rad(pitch)) if is_cut else _clear_pitch(head)
	_pitch = lerpf(_pitch, wanted, share)
	var room := distance if _cut > 0.0 else _room(head, wanted)
	_distance = minf(lerpf(_distance, room, share), room)
	global_transform = Transform3D(_looking(_pitch), _focus + _looking(_pitch).z * _distance)
	if _cut > 0.0:
		_cut_away()


func _is_roofed(head: Vector3) -> bool:
	return not encounter.world.first_opaque(head, head + Vector3.UP * HIGHEST_ROOF).is_empty()


## Faces straight down, so that its near plane is level, and shifts the lens to keep the view.
func _cut_away() -> void:
	var down := lerpf(_pitch, PI / 2.0, smoothstep(0.0, 1.0, _cut))
	var level := encounter.target.feet.y + CUT * encounter.body.height
	var plane := maxf((global_position.y - level) * _cut, _near)
	global_basis = _looking(down)
	var lens := 2.0 * plane * tan(deg_to_rad(fov) / 2.0) / cos(down - _pitch)
	set_frustum(lens, Vector2(0.0, plane * tan(down - _pitch)), plane, far)


func _clear_pitch(head: Vector3) -> float:
	var down := deg_to_rad(pitch)
	while down <= STEEPEST:
		if _room(head, down) == distance:
			return minf(down + RISE_STEP, STEEPEST) if down > deg_to_rad(pitch) else down
		down += RISE_STEP
	return deg_to_rad(pitch)


func _room(head: Vector3, down: float) -> float:
	var hit := encounter.world.first_opaque(head, head + _looking(down).z * distance)
	return distance if hit.is_empty() else maxf(head.distance_to(hit.position) - CLEARANCE, 0.0)


func _looking(down: float) -> Basis:
	return Basis.from_euler(Vector3(-down, _yaw, 0.0))
