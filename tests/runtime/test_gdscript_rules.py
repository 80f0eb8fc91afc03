from pathlib import Path

from support.godot_addon import ask, make_project, needs_godot
from support.vectors import VECTORS, assert_passes_the_vectors


@needs_godot
def test_gdscript_passes_the_vectors(tmp_path):
    script = Path(__file__).with_name("vectors.gd")
    assert_passes_the_vectors(ask(make_project(tmp_path, "rules"), script, VECTORS))
