"""Runs Python in scripts/, in a process of its own."""

import subprocess
import sys
import textwrap

from checkout import ROOT


def run(*arguments):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=ROOT / "scripts", capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert done.returncode == 0 and "Traceback" not in output, output
    return output


def run_script(script, *arguments):
    return run("-c", f"{textwrap.dedent(script)}\nimport checkout; checkout.leave()", *arguments)
