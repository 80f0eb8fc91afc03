"""The maths of Encounter Kit, in metres, seconds and radians on Blender's axes.

Only what `__all__` lists is public.
"""

from .engines import unreal
from .engines.axes import Engine
from .engines.rotator import Rotator
from .errors import EncounterError
from .missiles.paths.spiral import Spiral
from .queries import disc_overlap, in_sector

__all__ = ["EncounterError", "Engine", "Rotator", "Spiral", "disc_overlap", "in_sector", "unreal"]
