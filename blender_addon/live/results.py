from .derived import Derived

Live = Derived
