import shutil
import subprocess
import sys
import tomllib

import pytest
from checkout import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
MANIFEST = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))


def test_the_wheel_lists_every_package_of_core():
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "core").rglob("*.py")}

    assert set(PROJECT["tool"]["setuptools"]["packages"]) == {
        "encounter_kit",
        *(".".join(("encounter_kit", *folder.parts)) for folder in folders),
    }


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["checkout", "wheel", "git"])
def test_pip_installs_the_library(tmp_path, source):
    copy, site, pip = tmp_path / "a clone", tmp_path / "site", (sys.executable, "-m", "pip")
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "dist", "build", "docs"))
    wanted = str(copy)
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, copy)
        wanted = next(tmp_path.glob("*.whl"))
    elif source == "git":
        if shutil.which("git") is None:
            pytest.skip("git is not installed")
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
            run("git", *arguments, cwd=copy)
        wanted = f"git+{copy.rename(tmp_path / 'clone').as_uri()}"

    run(*pip, "install", "--no-deps", "--target", site, wanted)

    assert (site / f"encounter_kit-{MANIFEST['version']}.dist-info").is_dir()
    script = (
        "import sys, encounter_kit.core as core;"
        "print(*(core.Rotator(0, 16384, 0).to_vector().round(9) + 0), 'bpy' in sys.modules)"
    )
    assert run(sys.executable, "-c", script, cwd=site).split() == ["0.0", "1.0", "0.0", "False"]
    script = "import encounter_kit; print(encounter_kit.__version__)"
    assert run(sys.executable, "-c", script, cwd=site).strip() == MANIFEST["version"]
