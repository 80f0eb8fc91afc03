# Interface 2
class_name EncounterKitSpiral
extends Node3D
## Sends a volley of spiralling missiles at any target, however it moves.
##
## [codeblock]
## $Spiral.hit.connect(func(_place, _normal, struck): print(struck))
## $Spiral.fire($Launcher, $Player)
## [/codeblock]
## The settings are those of the spiral in Blender. Where this node stands does not matter.

signal launched(missile: EncounterKitMissile)
## `struck` is the target or a wall. It is null for a target that is a point, or was freed.
signal hit(place: Vector3, normal: Vector3, struck: Node3D)
## The last missile in the air has ended.
signal finished

const AXES := "TRACK_X,TRACK_Y,TRACK_Z,TRACK_NEGATIVE_X,TRACK_NEGATIVE_Y,TRACK_NEGATIVE_Z"
## After whatever moves the targets.
const LATE := 100

@export_group("Shape")
@export_range(0, 10, 0.01, "or_greater", "suffix:m") var radius := 1.0
## Positive winds clockwise, as seen from the launcher.
@export_range(-100, 100, 0.05) var turns := 4.0
@export_range(-360, 360, 0.1, "degrees") var phase := 0.0
## The share of the way over which the radius opens.
@export_range(0.01, 1, 0.01) var ramp := 0.1
## The share of the way over which the radius closes.
@export_range(0.01, 1, 0.01) var taper := 0.4
@export_range(-20, 20, 0.01, "or_greater", "or_less", "suffix:m") var arc_height := 0.0
## Missiles fall as shells do, at an even ground speed.
@export_range(0, 30, 0.01, "or_greater", "suffix:m/s²") var gravity := 0.0
## Lead flies to where the target will be. Homing sets off to where it is, and bends after it.
@export_enum("LEAD", "HOMING") var aim := "LEAD"
## The axis strays from its straight line as these points stray from theirs.
@export var guide := PackedVector3Array()
## The first missile's whole path, if that was edited in Blender. It strays as `guide` does.
@export var edited_path := PackedVector3Array()

@export_group("Volley")
## Missiles in each salvo.
@export_range(1, 100, 1, "or_greater") var count := 1
@export_range(0, 1, 0.001, "or_greater", "suffix:s") var stagger := 0.08
@export_enum("SEQUENCE", "TOGETHER") var arrival := "SEQUENCE"
@export_range(1, 20, 1, "or_greater") var salvos := 1
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var salvo_interval := 1.0
## The angle about the axis over which missiles are spread.
@export_range(0, 360, 0.1, "degrees") var spread := 360.0
## How far off the axis missiles leave.
@export_range(0, 120, 0.1, "degrees") var fan_out := 0.0
@export_range(0, 10, 0.01, "or_greater", "suffix:m") var wander := 0.0
@export_range(0, 1, 0.01) var radius_variation := 0.25
@export_range(0, 1, 0.01) var turns_variation := 0.15
@export_range(0, 1, 0.01) var timing_variation := 0.0
## Another number gives other random draws.
@warning_ignore("shadowed_global_identifier")
@export var seed := 0
## All but TARGET fly out from the launcher, and need no target.
@export_enum("TARGET", "RING", "FAN", "SPHERE") var pattern := "TARGET"
@export_range(0.01, 100, 0.01, "or_greater", "suffix:m") var burst_distance := 10.0
@export_range(0, 360, 0.1, "degrees") var burst_angle := 90.0

@export_group("Timing")
## FRAME flies for `flight_time`, and SPEED keeps to `speed`.
@export_enum("FRAME", "SPEED") var timing := "FRAME"
@export_range(0.05, 10, 0.01, "or_greater", "suffix:s") var flight_time := 2.0
## Along the path, spiral and all.
@export_range(0.1, 100, 0.1, "or_greater", "suffix:m/s") var speed := 20.0
## 1 starts from rest, and -1 comes to rest.
@export_range(-1, 1, 0.01) var acceleration := 0.0

@export_group("Ends")
## Set off along the launcher's own axis.
@export var use_facing := false
## By Blender's name for it: TRACK_NEGATIVE_Y is a model's front, Godot's +Z.
@export_custom(PROPERTY_HINT_ENUM, AXES) var launcher_axis := "TRACK_NEGATIVE_Y"
@export var launcher_bone := ""
## How far above the launcher missiles leave.
@export_range(0, 3, 0.01, "or_greater", "or_less", "suffix:m") var launch_height := 0.0
@export var target_bone := ""
## End on the box round the target's meshes, and not at its origin.
@export var hit_surface := false
@export_range(0, 1, 0.01) var hit_spread := 0.7
## The share of missiles that pass close by, and fly on.
@export_range(0, 1, 0.01) var misses := 0.0
@export_range(0, 10, 0.01, "or_greater", "suffix:m") var miss_distance := 1.0
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var miss_time := 1.0

@export_group("Level")
@export var stop_at_walls := false
## Arch over or round what is in the way at launch, and keep off the ground.
@export var avoid_level := false
@export_range(0, 5, 0.01, "or_greater", "suffix:m") var clearance := 0.5
@export_flags_3d_physics var collision_mask := 1

@export_group("Look")
## The built-in projectile, and how its trail and its blast are drawn.
@export_enum("ROCKET", "MAGIC", "ARROW", "TRACER") var look := "ROCKET"
## Each missile is a copy of this node, which may be hidden. Empty gives the look's own.
@export var projectile: Node3D
## The projectile's nose, named as `launcher_axis` is.
@export_custom(PROPERTY_HINT_ENUM, AXES) var forward_axis := "TRACK_NEGATIVE_Y"
## The length of the look's own projectile.
@export_range(0.01, 5, 0.01, "or_greater", "suffix:m") var size := 1.0
@export_enum("UPRIGHT", "BANK", "SPIN") var roll := "UPRIGHT"
@export_range(-10, 10, 0.1, "or_greater", "or_less", "suffix:turns/s") var spin := 2.0
@export var use_trails := true
@export_enum("RIBBON", "SMOKE") var trail_style := "RIBBON"
@export_color_no_alpha var trail_color := Color.WHITE
@export_range(0.01, 2, 0.01, "or_greater", "suffix:m") var trail_width := 0.2
## The share of the flight that a ribbon covers.
@export_range(0.01, 1, 0.01) var trail_length := 0.35
## How long smoke lasts.
@export_range(0.05, 10, 0.01, "or_greater", "suffix:s") var trail_life := 2.0
## OBJECT and COLLECTION show `impact_object`.
@export_enum("NONE", "BLAST", "OBJECT", "COLLECTION") var impact := "NONE"
## The radius of a blast's fireball.
@export_range(0.01, 10, 0.01, "or_greater", "suffix:m") var impact_size := 1.5
## Copied to each hit for `trail_life` seconds, with its Y off the surface. It may be hidden.
@export var impact_object: Node3D

## Blender's random numbers, so that the same volley flies. They hold while `seed` is `draws_seed`.
@export_storage var draws := PackedFloat64Array()
@export_storage var draws_seed := 0
## The missiles that do not fly, because another spiral stands in for each.
@export_storage var detached := PackedInt32Array()

var _launches: Array[EncounterKitLaunch] = []
var _effects := EncounterKitEffects.new(self)


func _init() -> void:
	process_physics_priority = LATE
	add_child(_effects, false, INTERNAL_MODE_BACK)


## Takes the settings of one of `rules.spirals` in an export for Godot.
func configure(record: Dictionary) -> void:
	for setting: String in record:
		var value: Variant = record[setting]
		match setting:
			"name":
				pass
			"trail_color":
				trail_color = Color(value.r, value.g, value.b).linear_to_srgb()
			"guide", "edited_path":
				var points := PackedVector3Array()
				for point: Dictionary in value:
					points.append(Vector3(point.x, point.y, point.z))
				set(setting, points)
			"draws":
				draws = EncounterKitDraws.packed(value)
			_:
				set(setting, value)
	draws_seed = seed


## Sends the volley. Each end is a Node3D, a global Vector3, or an array that missiles take in turn.
## It may be called again while missiles are in the air.
func fire(from: Variant, target: Variant = null) -> void:
	var launchers := EncounterKitMissileEnd.all_of(from, launcher_bone)
	var targets := EncounterKitMissileEnd.all_of(target, target_bone)
	if not is_inside_tree():
		push_error("'%s' cannot fire: add it to the scene first" % name)
	elif launchers.is_empty() or (targets.is_empty() and pattern == "TARGET"):
		push_error("'%s' needs a launcher and a target: pass nodes in the scene, or points" % name)
	else:
		_launches.append(EncounterKitLaunch.new(self, _effects, launchers, targets))


## Plays flights that Blender baked, from `time` on. `node_with` gives the node that has an id.
func replay(flights: Array, time: float, node_with: Callable) -> void:
	_launches.append(EncounterKitReplay.new(self, _effects, flights, time, node_with))


func is_firing() -> bool:
	return not _launches.is_empty()


## Takes every missile out of the air, with no hit and no signal. Their trails fade.
func cancel() -> void:
	for launch in _launches:
		launch.cancel()
	_launches.clear()


func _physics_process(delta: float) -> void:
	_effects.advance(delta)
	# A signal's handler may fire again, or cancel.
	for launch: EncounterKitLaunch in _launches.duplicate():
		launch.advance(delta)
		if launch.is_over() and launch in _launches:
			_launches.erase(launch)
			if _launches.is_empty():
				finished.emit()
