"""The .glb, judged by Khronos's validator."""

import json
import os
import subprocess

import pytest
from support.demo import open_demo
from support.engines_scene import build_encounter, export
from support.scenes import empty, select

pytestmark = pytest.mark.skipif(
    not os.environ.get("GLTF_VALIDATOR"), reason="GLTF_VALIDATOR is not set"
)

VALIDATE = """
const [validator, path] = process.argv.slice(1);
require(validator)
  .validateBytes(new Uint8Array(require("fs").readFileSync(path)), { maxIssues: 0 })
  .then((report) => console.log(JSON.stringify(report)));
"""


@pytest.mark.parametrize(
    ("build", "clips"),
    [
        pytest.param(open_demo, 1, marks=pytest.mark.once),
        (lambda _: build_encounter(unit_scale=0.01), 1),
        (lambda _: select(empty()), 0),
    ],
    ids=["demo", "centimetres", "one empty"],
)
def test_the_glb_has_no_error(build, clips, tmp_path):
    build(tmp_path)
    export(tmp_path, use_glb=True)
    validator = os.path.realpath(os.environ["GLTF_VALIDATOR"])
    command = ["node", "-e", VALIDATE, validator, str(tmp_path / "level.glb")]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert [issue for issue in report["issues"]["messages"] if issue["severity"] == 0] == []
    assert report["info"]["animationCount"] == clips
