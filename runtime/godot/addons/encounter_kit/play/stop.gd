class_name EncounterKitStop
extends Marker3D
## A place that the player must reach. Stops are met in the order of the scene tree, unless the
## encounter takes them in any order. The last is the goal.

## Of the box to touch, which stands on this node.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3.ZERO
