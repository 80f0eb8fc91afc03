"""What ships in users' games."""

import json
import re

import csharp_data
import pytest
import vectors
from checkout import ROOT
from support.vectors import VECTORS, flattened

RUNTIME = ROOT / "runtime"


def test_the_vectors_are_what_core_answers_today():
    fresh = flattened(json.loads(vectors.text()))
    assert flattened(VECTORS) == pytest.approx(fresh, abs=1e-8), "run scripts/vectors.py"


def test_the_csharp_data_classes_are_the_schemas():
    stored = csharp_data.PATH.read_text(encoding="utf-8")
    assert stored == csharp_data.text(), "run scripts/csharp_data.py"


def test_class_names_are_prefixed_and_each_library_has_the_mit_licence():
    declared = re.compile(r"^\s*(?:class_name|public (?:static )?(?:class|struct)) (\w+)", re.M)
    sources = [*RUNTIME.rglob("*.gd"), *RUNTIME.rglob("*.cs")]
    names = [name for path in sources for name in declared.findall(path.read_text("utf-8"))]
    assert names and [name for name in names if not name.startswith("EncounterKit")] == []
    for folder in (".", "csharp", "godot/addons/encounter_kit"):
        assert (RUNTIME / folder / "LICENSE").read_text("utf-8").startswith("MIT License")
