class_name EncounterKitSurface
extends Node
## A kind of floor. Blockers point at it.

## The player walks at speed / (1 + drag).
@export_range(0, 10, 0.01, "or_greater", "suffix:1/s") var drag := 0.0
## Multiplies the distance at which guards hear steps.
@export_range(0, 4, 0.01, "or_greater") var noise := 1.0
## The share that it takes off the range of guards' sectors.
@export_range(0, 1, 0.01) var concealment := 0.0
## Of two floors at the same height, the higher priority counts.
@export var priority := 0
