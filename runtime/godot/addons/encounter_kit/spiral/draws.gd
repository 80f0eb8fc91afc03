class_name EncounterKitDraws
extends RefCounted
## How one missile of a volley differs from the others.

enum { MISS, RADIUS, TURNS, LAUNCH, HIT, WAVES }
const WIDTH := WAVES + 12
## Timing variation of 1 holds a missile back by up to this share of its flight.
const LONGEST_DELAY := 0.5

var number: int
var widen := 1.0
var wind := 1.0
var phase: float
var launch_delay := 0.0
var hit_delay := 0.0
## Pace and phase of three waves to the right, then of three downwards.
var waves: PackedFloat64Array
## The missiles with the lowest miss.
var miss: float
var misses := false
## From 0 to 1: where it hits, or passes.
var luck: Vector3


func _init(spiral: EncounterKitSpiral, missile: int) -> void:
	number = missile
	var random := RandomNumberGenerator.new()
	random.seed = hash([spiral.seed, number])
	luck = Vector3(random.randf(), random.randf(), random.randf())
	var row := spiral.draws.slice(number * WIDTH, (number + 1) * WIDTH)
	if spiral.seed != spiral.draws_seed:
		row.clear()
	while row.size() < WIDTH:
		row.append(random.randf())
	var place := number % spiral.count
	miss = row[MISS]
	waves = row.slice(WAVES)
	phase = deg_to_rad(spiral.phase + spiral.spread * place / spiral.count)
	if number > 0:
		widen += spiral.radius_variation * (2.0 * row[RADIUS] - 1.0)
		wind += spiral.turns_variation * (2.0 * row[TURNS] - 1.0)
	if place > 0:
		launch_delay = spiral.timing_variation * LONGEST_DELAY * row[LAUNCH]
		hit_delay = spiral.timing_variation * LONGEST_DELAY * row[HIT]


static func of_volley(spiral: EncounterKitSpiral) -> Array[EncounterKitDraws]:
	var all: Array[EncounterKitDraws] = []
	for missile in spiral.count * spiral.salvos:
		all.append(new(spiral, missile))
	var ranked := all.duplicate()
	ranked.sort_custom(func(a: EncounterKitDraws, b: EncounterKitDraws) -> bool: return a.miss < b.miss)
	for one: EncounterKitDraws in ranked.slice(0, roundi(spiral.misses * all.size())):
		one.misses = spiral.pattern == "TARGET"
	return all


## The export's records, as the spiral stores them.
static func packed(records: Array) -> PackedFloat64Array:
	var rows := PackedFloat64Array()
	for record: Dictionary in records:
		rows.append_array([record.miss, record.radius, record.turns, record.launch, record.hit])
		rows.append_array(record.waves)
	return rows
