"""The scenes and the project files that Send to Godot writes."""
