"""Encounter Kit. The add-on is imported late, so that `encounter_kit.core` loads without bpy."""


def register() -> None:
    from .blender_addon import registration

    registration.register()


def unregister() -> None:
    from .blender_addon import registration

    registration.unregister()
