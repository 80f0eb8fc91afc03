"""Attack sectors, and who sees whom."""

from ..feature import Feature
from .settings import SectorSettings

FEATURE = Feature(classes=(SectorSettings,), roles={"sector": SectorSettings})
