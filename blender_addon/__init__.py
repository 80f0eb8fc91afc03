"""The Blender side of Encounter Kit. docs/architecture.md is its map."""
