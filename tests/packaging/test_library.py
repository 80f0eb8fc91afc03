import shutil
import subprocess
import sys
import tomllib

import pytest
from checkout import ROOT
from support.manual_examples import examples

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
def test_pip_installs_the_library_and_the_manuals_example_runs(tmp_path, source):
    copy, site, pip = tmp_path / "a clone", tmp_path / "site", (sys.executable, "-m", "pip")
    needless = shutil.ignore_patterns(".*", "__pycache__", "dist", "build", "docs", "manual")
    shutil.copytree(ROOT, copy, ignore=needless)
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
    (example,) = (one for one in examples("python")["scripting.md"] if "encounter_kit.core" in one)
    script = f"""{example}
import sys, encounter_kit
print(encounter_kit.__version__, "bpy" in sys.modules, encounter_kit.__file__, sep="\\n")
"""
    version, has_bpy, file = run(sys.executable, "-c", script, cwd=site).splitlines()
    assert (version, has_bpy) == (MANIFEST["version"], "False")
    assert (site / "encounter_kit" / "__init__.py").samefile(file)
