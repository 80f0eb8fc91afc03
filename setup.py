"""Takes the library's version from the extension's manifest, which cannot refer to another file."""

import tomllib
from pathlib import Path

from setuptools import setup

setup(version=tomllib.loads(Path("blender_manifest.toml").read_text("utf-8"))["version"])
