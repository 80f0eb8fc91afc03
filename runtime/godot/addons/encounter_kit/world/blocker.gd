class_name EncounterKitBlocker
extends StaticBody3D
## A part of the level. Any physics body blocks; this script adds a surface, or makes it glass.

@export var surface: EncounterKitSurface
## Glass stops bodies and shots, but not sight. Read when the encounter starts.
@export var is_glass := false
