"""Runs the window tests inside a real Blender, all in one launch, and reports each to pytest.

A window test is a generator that takes `ui` (see support/window.py). These files import bpy, so
they are collected by parsing, not by importing.
"""

import ast
import os

import pytest
from support.launching import run_in_window

RESULTS = pytest.StashKey[dict]()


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
        if RESULTS not in self.config.stash:
            tests = [item for item in self.session.items if isinstance(item, WindowTest)]
            self.config.stash[RESULTS] = run_in_blender(tests)
        problem = self.config.stash[RESULTS][self.nodeid]
        if problem.startswith("skip: "):
            pytest.skip(problem.removeprefix("skip: "))
        if problem:
            raise WindowFailure(problem)

    def repr_failure(self, excinfo):
        failed = isinstance(excinfo.value, WindowFailure)
        return str(excinfo.value) if failed else super().repr_failure(excinfo)

    def reportinfo(self):
        return self.path, None, self.name


def run_in_blender(tests):
    """Each test's problem, or an empty string, by node id."""
    console = run_in_window([(test.nodeid, test.path, test.name) for test in tests])
    return {test.nodeid: problem_of(test.nodeid, console) for test in tests}


def problem_of(nodeid, console):
    _, began, rest = console.partition(f"@@begin {nodeid}\n")
    output, ended, _ = rest.partition("@@end\n")
    if not ended:
        return f"Blender stopped {'in' if began else 'before'} this test:\n{console[-3000:]}"
    print(output, end="")
    if "@@skip " in output:
        return "skip: " + output.partition("@@skip ")[2].splitlines()[0]
    return output if "Traceback" in output else ""
