# Interface 2
class_name EncounterKitSimulation
extends RefCounted
## The order of one step, which is that of Simulate in Blender.

signal happened(kind: String, actor: Node3D, time: float)

var actors: Array[EncounterKitActor] = []
var bullets: EncounterKitBullets
## Whether an animation that has a cycle plays again.
var repeats := true

var _world: EncounterKitWorld
var _target: EncounterKitTarget
var _riders: Array[EncounterKitActor] = []  # each after its carrier


func _init(world: EncounterKitWorld, target: EncounterKitTarget, extent: AABB) -> void:
	_world = world
	_target = target
	bullets = EncounterKitBullets.new(world, extent)


## Those that are new begin where they stand.
func cast(members: Array[EncounterKitActor]) -> void:
	actors = members
	for actor in actors:
		if not actor.is_started:
			actor.start(_world)
	_riders.clear()
	for actor in actors:
		var chain: Array[EncounterKitActor] = []
		var rider := actor
		while rider.rides() and rider not in _riders and rider not in chain:
			chain.push_front(rider)
			rider = rider.carrier
		_riders.append_array(chain)


func move(time: float, delta: float) -> void:
	for actor in actors:
		actor.move(time, delta, repeats)
	for rider in _riders:
		rider.ride()


## After `move`, and after the mission's step.
func react(time: float, delta: float) -> void:
	for actor in actors:
		actor.find_quarry(_target, _world, delta)
	for bullet in bullets.fly(time, delta):
		happened.emit("hit", bullet.actor if is_instance_valid(bullet.actor) else null, bullet.end_time)
	for actor in actors:
		actor.mind.sense(actor.quarry, _world, delta if time > 0.0 else 0.0)
	for actor in actors:
		if actor.mind.spots and actor.sector and actor.sector.alarm_radius > 0.0:
			_raise_alarm(actor)
	for actor in actors:
		if actor.errand.is_open and actor.quarry:
			actor.errand.run(actor, _world.body, delta)
	_decide(time)
	for actor in actors:
		if actor.chaser and actor.quarry and actor.chaser.catches(actor.quarry):
			happened.emit("caught", actor, time)
	_shoot(time, delta)
	for actor in actors:
		actor.show_pose(delta)


func _raise_alarm(caller: EncounterKitActor) -> void:
	var reach := caller.sector.alarm_radius + EncounterKitMind.SLACK
	for actor in actors:
		var is_ally := actor != caller and actor.quarry and actor.target_node == caller.target_node
		if is_ally and actor.reacts and actor.origin.distance_to(caller.origin) <= reach:
			actor.mind.is_told = true


func _decide(time: float) -> void:
	var alerted: Array[EncounterKitActor] = []
	for actor in actors:
		var kind := actor.mind.decide(actor.quarry, time)
		if kind == "alerted":
			alerted.append(actor)
		elif kind:
			happened.emit(kind, actor, time)
	for actor in alerted:
		happened.emit("alerted", actor, time)


func _shoot(time: float, delta: float) -> void:
	var hitting: Array[EncounterKitActor] = []
	for actor in actors:
		var is_aiming := actor.turret != null and actor.mind.is_aiming()
		if is_aiming and actor.turret.track(actor, actor.quarry, time, delta):
			if bullets.fire(actor, actor.quarry, time):
				hitting.append(actor)
			happened.emit("fired", actor, time)
	for actor in hitting:
		happened.emit("hit", actor, time)
