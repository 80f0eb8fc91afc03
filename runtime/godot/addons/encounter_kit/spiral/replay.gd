class_name EncounterKitReplay
extends EncounterKitLaunch
## A volley whose missiles fly as Blender baked them.

var _node_with: Callable


func _init(
	spiral: EncounterKitSpiral, effects: EncounterKitEffects, flights: Array, time: float,
	node_with: Callable
) -> void:
	super(spiral, effects, [], [])
	_node_with = node_with
	_clock = time
	_next_salvo = _draws.size()
	for flight: Dictionary in flights:
		var slot := BakedSlot.new()
		slot.launch = flight.times[0]
		slot.flight = flight
		_waiting.append(slot)
	_waiting.sort_custom(func(a: Slot, b: Slot) -> bool: return a.launch < b.launch)


func _send(slot: Slot) -> void:
	var missile := EncounterKitBakedMissile.new()
	_flying.append(missile)
	missile.begin(_spiral, _effects, (slot as BakedSlot).flight, _node_with)
	_spiral.launched.emit(missile)


class BakedSlot:
	extends EncounterKitLaunch.Slot
	var flight: Dictionary
