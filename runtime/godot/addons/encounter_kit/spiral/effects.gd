# Interface 2
class_name EncounterKitEffects
extends Node3D
## All that a spiral shows: its missiles' models, their trails, and impacts. Its space is the world's.

const FIREBALL_PUFFS := 22
const SPARKS := 20
const BLAST_SECONDS := 1.5
## A game may fire for ever, so arrows do not stay for ever.
const LODGED_SECONDS := 60.0
## The group of their nodes, which are no part of a target's shape.
const LODGED := &"encounter_lodged"

## In seconds. It stands at 0 while nothing shows, since shaders count in 32 bits.
var now := 0.0
var puffs := EncounterKitPuffs.new()

var _spiral: EncounterKitSpiral
var _trails: Array[EncounterKitTrail] = []
var _random := RandomNumberGenerator.new()


func _init(spiral: EncounterKitSpiral) -> void:
	_spiral = spiral
	_random.seed = 0
	top_level = true
	add_child(puffs)


func advance(delta: float) -> void:
	now += delta
	for one: EncounterKitTrail in _trails.duplicate():
		if not one.fade():
			_trails.erase(one)
			one.queue_free()
	if not puffs.show_at(now) and _trails.is_empty():
		now = 0.0


## With its nose along +Z.
func model() -> Node3D:
	if not is_instance_valid(_spiral.projectile):
		return EncounterKitLook.named(_spiral.look).model(_spiral.size, _spiral.trail_color)
	var nose_along_z := Basis(Vector3.LEFT, Vector3.BACK, Vector3.UP)
	var own := EncounterKitMissileEnd.model_axes(_spiral.forward_axis)
	return _copy_of(_spiral.projectile, Transform3D(nose_along_z * own.transposed()))


func trail(missile: Node3D, metres: float, seconds: float) -> EncounterKitTrail:
	if not _spiral.use_trails:
		return null
	_trails.append(EncounterKitTrail.new(_spiral, self, missile, metres, seconds))
	add_child(_trails[-1])
	return _trails[-1]


func impact(place: Vector3, normal: Vector3) -> void:
	if _spiral.impact == "BLAST":
		_blast(place, normal, _spiral.impact_size)
	elif _spiral.impact != "NONE" and is_instance_valid(_spiral.impact_object):
		var upright := Basis(Quaternion(Vector3.UP, normal)) if normal else Basis.IDENTITY
		var copy := _copy_of(_spiral.impact_object, Transform3D(upright, place))
		add_child(copy)
		get_tree().create_timer(_spiral.trail_life, false, true).timeout.connect(copy.queue_free)


## An arrow stays in what it has struck.
func lodge(missile: Node3D, struck: Node3D) -> void:
	var lodges := EncounterKitLook.named(_spiral.look).lodges and _spiral.impact == "BLAST"
	if lodges and struck and struck.is_inside_tree() and missile.get_child_count():
		var arrow: Node3D = missile.get_child(0)
		arrow.reparent(struck)
		arrow.propagate_call(&"add_to_group", [LODGED])
		get_tree().create_timer(LODGED_SECONDS, false, true).timeout.connect(arrow.queue_free)


## A vector of any direction, about as long as 1.
func scatter() -> Vector3:
	return Vector3(_random.randfn(), _random.randfn(), _random.randfn()).limit_length(2.0) * 0.6


func between(low: float, high: float) -> float:
	return _random.randf_range(low, high)


func _blast(place: Vector3, normal: Vector3, radius: float) -> void:
	var look := EncounterKitLook.named(_spiral.look)
	var color := look.blast_color if look.blast_color.a else _spiral.trail_color
	var fire := float(look.explodes)
	for index in FIREBALL_PUFFS:
		var thrown := (scatter() * 0.6 + normal * 0.35) * radius
		var life := BLAST_SECONDS * between(0.6, 1.0)
		var size := radius * between(0.4, 0.62)
		puffs.add(place, thrown, size * 0.35, size, now, life, life * between(0.25, 0.5) * fire, color)
	for index in SPARKS:
		var thrown := (scatter().normalized() + normal * 0.6) * radius * between(1.0, 2.4)
		var life := BLAST_SECONDS * between(0.25, 0.5)
		puffs.add(place, thrown, radius * 0.07, radius * 0.03, now, life, life * 2.0 * fire, color)
	puffs.add(place, Vector3.ZERO, radius * 0.6, radius * 1.2, now, 0.12, 0.6 * fire, color)


func _copy_of(source: Node3D, pose: Transform3D) -> Node3D:
	var copy: Node3D = source.duplicate()
	copy.transform = pose.scaled_local(source.scale)
	copy.visible = true
	copy.process_mode = PROCESS_MODE_INHERIT
	return copy
