"""The maths of Encounter Kit, in metres, seconds and radians on Blender's axes.

Only what `__all__` lists is public.
"""

from .errors import EncounterError

__all__ = ["EncounterError"]
