"""Which parts of the level are worth reading on more than one frame."""

from bpy.types import Object

from ..context import Context
from .dependencies import may_move
from .level import level_reader


def moving_blockers(context: Context) -> list[Object]:
    parts = level_reader(context).classification.parts
    shaped = (obj for obj in context.scene.objects if obj.session_uid in parts)
    return [obj for obj in shaped if parts[obj.session_uid].counts and may_move(obj)]
