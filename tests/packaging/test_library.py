import ast
import shutil
import subprocess
import sys
import tomllib

import pytest
from checkout import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
FEATURE_FOLDERS = {"missiles", "sectors", "probes", "floors", "actors", "levels", "engines", "demo"}


def imports_of(path):
    """Absolute names, with the package's own as `core.…` and `blender_addon.…`."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def test_core_imports_only_numpy_and_the_standard_library():
    roots = {name[0] for path in (ROOT / "core").rglob("*.py") for name in imports_of(path)}

    assert roots - sys.stdlib_module_names == {"core", "numpy"}


def test_feature_folders_do_not_import_each_other():
    crossings = [
        (path.relative_to(ROOT), name)
        for folder in (*FEATURE_FOLDERS, "scene", "viewport", "ui")
        for path in (ROOT / "blender_addon" / folder).rglob("*.py")
        for name in imports_of(path)
        if name[0] == "blender_addon" and name[1] in FEATURE_FOLDERS - {folder}
    ]

    assert crossings == []


def test_the_wheel_lists_every_package_of_core_and_the_versions_agree():
    folders = {path.parent.relative_to(ROOT) for path in (ROOT / "core").rglob("*.py")}
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))

    assert set(PROJECT["tool"]["setuptools"]["packages"]) == {
        "encounter_kit",
        *(".".join(("encounter_kit", *folder.parts)) for folder in folders),
    }
    assert manifest["version"] == PROJECT["project"]["version"]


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

    script = (
        "import sys, encounter_kit.core as core;"
        "print(*(core.Rotator(0, 16384, 0).to_vector().round(9) + 0), 'bpy' in sys.modules)"
    )
    assert run(sys.executable, "-c", script, cwd=site).split() == ["0.0", "1.0", "0.0", "False"]
