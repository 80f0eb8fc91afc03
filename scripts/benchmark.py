"""Sets up Blender and runs benchmarks: python scripts/benchmark.py [name …]

Those on dungeon.obj need ENCOUNTER_LEVELS. Each runs in a process of its own.
"""

import argparse
import importlib
import os
import subprocess
import sys
import traceback

from checkout import ROOT, leave, use_checkout

NAMES = sorted(path.stem for path in (ROOT / "scripts" / "benchmarks").glob("[a-z]*.py"))


def run_here(name: str) -> None:
    sys.path.append(str(ROOT / "tests"))  # benchmarks share the tests' levels and oracles
    use_checkout()
    try:
        sys.modules["encounter_kit"].register()
        importlib.import_module(f"benchmarks.{name}").main()
    except Exception:
        traceback.print_exc()
        leave(1)
    leave()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--here", action="store_true", help="run one in this Python, which has bpy")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    if options.here:
        run_here(options.names[0])
    from environments import blender_environment

    python = blender_environment("4.5", "benchmark")
    # One thread for numpy, as for the peers.
    single = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    statuses = []
    for name in options.names or NAMES:
        print(f"\n== {name}", flush=True)
        statuses.append(subprocess.run([python, __file__, "--here", name], env=single).returncode)
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
