"""The scene files of Send to Godot, and who owns each file in the project."""
