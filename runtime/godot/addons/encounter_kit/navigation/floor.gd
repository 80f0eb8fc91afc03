class_name EncounterKitFloor
extends Resource
## The cells that chasers walk in Blender, as they were sent.

## Of a run's numbers. It is COUNT like cells along X, from the square I, J. X, Y and Z are the
## millimetres from a square's middle to its cell. Cells of one ISLAND can be walked between.
enum { I, J, X, Y, Z, FLAGS, ISLAND, COUNT, WIDTH }

## The first bits of the flags say which of these squares a step leads to.
const DIRECTIONS: Array[Vector2i] = [Vector2i(1, 0), Vector2i(1, -1), Vector2i(0, -1), Vector2i(-1, -1)]
## No corner can be cut near a cell with this flag.
const CRAMPED := 1 << 4

## The radius, height, step and drop that it was found for.
@export_storage var body_size := Vector4.ZERO
@export_storage var spacing := 0.25
## The middle of the square 0, 0.
@export_storage var origin := Vector2.ZERO
@export_storage var runs := PackedInt32Array()
## Four for each drop or squeeze: its first and last cell, where it starts, and its velocity.
@export_storage var hops := PackedVector3Array()
## Each has the id of a `deck`, the `metres` that it counts as, and the landings `on` and `off`.
## A landing has a place `ashore`, a `spot` on the deck as that starts, and their `reach` when docked.
@export_storage var rides: Array = []


func suits(body: EncounterKitBody) -> bool:
	return body_size.is_equal_approx(Vector4(body.radius, body.height, body.step_height, body.max_drop))
