"""Makes this checkout importable as `encounter_kit`, whatever its folder is called."""

import importlib.util
import os
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent


def use_checkout(root: Path = ROOT) -> None:
    if "encounter_kit" in sys.modules:
        return
    spec = importlib.util.spec_from_file_location(
        "encounter_kit", root / "__init__.py", submodule_search_locations=[str(root)]
    )
    assert spec is not None and spec.loader is not None
    module = sys.modules["encounter_kit"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


def leave(status: int = 0) -> NoReturn:
    """Ends the process at once: the bpy wheel can crash or hang in an orderly shutdown."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
