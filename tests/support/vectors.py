"""The test vectors, and how a port's answers are held to them."""

import json

import pytest
from checkout import ROOT

PATH = ROOT / "runtime" / "test_vectors.json"
VECTORS = json.loads(PATH.read_text(encoding="utf-8"))
ANSWERS = {
    "spiral": ["point"],
    "pace": ["progress"],
    "sector": ["contains"],
    "patrol": ["posts"],
    "turn": ["turned"],
    "suspicion": ["next"],
    "hearing": ["hears"],
    "lead": ["time", "aim"],
    "door": ["gap"],
    "mission": ["after"],
    "throw": ["point"],
}


def flattened(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {p: v for key, item in items for p, v in flattened(item, f"{path}/{key}").items()}


def assert_passes_the_vectors(answers):
    assert set(ANSWERS) == {name for name, cases in VECTORS.items() if isinstance(cases, list)}
    for rule, names in ANSWERS.items():
        asked = flattened([{name: case[name] for name in names} for case in VECTORS[rule]], rule)
        expected = {path: value for path, value in asked.items() if not path.endswith("clock")}
        assert_same(flattened(answers[rule], rule), expected, abs=VECTORS["tolerance"])


def assert_same(found, expected, **tolerance):
    wrong = {
        path: (found.get(path), value)
        for path, value in expected.items()
        if found.get(path)
        != (value if isinstance(value, str | bool) else pytest.approx(value, **tolerance))
    }
    assert not wrong, wrong
