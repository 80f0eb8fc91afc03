"""Settings, roles, units and change tracking: what every other layer asks of a scene."""
