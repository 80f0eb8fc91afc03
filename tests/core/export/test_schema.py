import json

import pytest
from checkout import ROOT
from jsonschema import Draft202012Validator, ValidationError
from support.engines import SCHEMA

FIXTURE = json.loads((ROOT / "tests/fixtures/export_format_1.json").read_text(encoding="utf-8"))


def test_the_format_1_fixture_fills_every_array_and_fits_the_schema():
    Draft202012Validator.check_schema(SCHEMA)
    Draft202012Validator(SCHEMA).validate(FIXTURE)
    assert all(value for value in FIXTURE.values() if isinstance(value, list))


@pytest.mark.parametrize(
    "change",
    [{"format_version": 2}, {"engine": "UNREAL"}, {"objects": [{"name": "A"}]}, {"events": None}],
)
def test_the_schema_refuses_a_wrong_file(change):
    with pytest.raises(ValidationError):
        Draft202012Validator(SCHEMA).validate(FIXTURE | change)
