"""Our own translation context, which `registration` gives to every class and property.

Without one, Blender looks a label up in its own catalogue, where Lead is the metal.
"""

from functools import cache
from typing import Any, cast

from bpy.types import UILayout

TRANSLATION_CONTEXT = "EncounterKit"


def layout_of(owner: Any) -> Any:
    """Use this in place of `self.layout`."""
    return OwnLayout(owner.layout)


class OwnLayout:
    """A `UILayout` that passes the context along with every text and heading."""

    _layout: UILayout

    def __init__(self, layout: UILayout) -> None:
        vars(self)["_layout"] = layout

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._layout, name, value)

    def __getattr__(self, name: str) -> Any:
        member, contexts = getattr(self._layout, name), _context_arguments(name)
        if not callable(member):
            return member

        def call(*arguments: Any, **named: Any) -> Any:
            result = member(*arguments, **(contexts | named))
            return OwnLayout(result) if isinstance(result, UILayout) else result

        return call


@cache
def _context_arguments(function_name: str) -> dict[str, str]:
    functions = cast(Any, UILayout.bl_rna).functions
    names = functions[function_name].parameters.keys() if function_name in functions else ()
    return {name: TRANSLATION_CONTEXT for name in names if name.endswith("_ctxt")}
