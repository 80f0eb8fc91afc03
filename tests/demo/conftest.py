from support.bpy_fixtures import scene  # noqa: F401
