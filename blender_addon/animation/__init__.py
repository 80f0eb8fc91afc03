"""F-curves and actions: writes keys, and keeps the user's own apart from a bake's."""
