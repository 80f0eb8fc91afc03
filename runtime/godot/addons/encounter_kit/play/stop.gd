# Interface 2
class_name EncounterKitStop
extends EncounterKitPlace
## A place that the player must reach. Stops are met in the order of the scene tree, unless the
## encounter takes them in any order. The last is the goal.
