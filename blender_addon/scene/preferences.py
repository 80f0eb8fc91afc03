"""Finds the add-on's preferences."""

from typing import Any

from ..context import Context

ADD_ON = __name__.partition(".blender_addon.")[0]


def stored_preferences(context: Context) -> Any:
    """None for a script that only calls `register`, which then gets the defaults."""
    add_on = context.preferences.addons.get(ADD_ON)
    return None if add_on is None else add_on.preferences
