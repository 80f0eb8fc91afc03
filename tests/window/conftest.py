"""Runs the window tests inside a real Blender, all in one launch, and reports each to pytest.

A window test is a generator that takes `ui` (see support/window.py). These files import bpy, so
they are collected by parsing, not by importing.
"""

import ast
import os

import pytest
from support.launching import run_in_window

CONSOLE = pytest.StashKey[object]()


def pytest_pycollect_makemodule(module_path, parent):
    return WindowFile.from_parent(parent, path=module_path)


class WindowFile(pytest.File):
    def collect(self):
        for node in ast.parse(self.path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
                yield WindowTest.from_parent(self, name=node.name)


class WindowFailure(Exception):
    pass


class WindowTest(pytest.Item):
    def runtest(self):
        if not os.environ.get("BLENDER"):
            pytest.skip("BLENDER is not set")
        if CONSOLE not in self.config.stash:
            tests = [item for item in self.session.items if isinstance(item, WindowTest)]
            self.config.stash[CONSOLE] = run_in_window([(t.nodeid, t.path, t.name) for t in tests])
        console = ""
        for line in self.config.stash[CONSOLE]:
            console += line
            if line.endswith("@@end\n"):
                break
        else:
            raise WindowFailure(f"Blender stopped in or before this test:\n{console[-3000:]}")
        output = console.partition(f"@@begin {self.nodeid}\n")[2]
        if "@@skip " in output:
            pytest.skip(output.partition("@@skip ")[2].splitlines()[0])
        if "Traceback" in output or not output:
            raise WindowFailure(console)
        print(output, end="")

    def repr_failure(self, excinfo):
        failed = isinstance(excinfo.value, WindowFailure)
        return str(excinfo.value) if failed else super().repr_failure(excinfo)

    def reportinfo(self):
        return self.path, None, self.name
