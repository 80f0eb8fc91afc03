"""Which parts of the level are worth reading on more than one frame."""

from bpy.types import Object

from ..context import Context
from .level import level_reader
from .signatures import may_move


def moving_blockers(context: Context) -> list[Object]:
    parts = level_reader(context).census.parts
    shaped = (obj for obj in context.scene.objects if obj.session_uid in parts)
    return [obj for obj in shaped if parts[obj.session_uid].counts and may_move(obj)]
