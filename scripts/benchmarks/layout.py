"""Map Layout on the heist: beside its exposure map and route, a BVHTree loop, and ten of it.

Then on hills, where no one triangle hides much.

Needs the bpy wheel and ENCOUNTER_LEVELS. Each case has a process of its own, and is timed from
cold. The loop is timed on a few cells, and scaled to all of them.
"""

import json
import os
import resource
import subprocess
import sys
from typing import Any

import bpy
import numpy as np
from benchmarks._timing import seconds, timed
from checkout import ROOT, leave, use_checkout

CELLS_CAST_FROM = 100
ops: Any = bpy.ops.encounter
Figures = dict[str, float]


def stealth() -> Figures:
    from benchmarks.answers import HEIST_SECONDS, _heist

    _heist(HEIST_SECONDS)
    return {"seconds": seconds(ops.map_exposure) + seconds(ops.find_route)}


def heist() -> Figures:
    from support.heist import build_heist

    build_heist()
    return _mapped()


def ten_heists() -> Figures:
    """Five by two, with their yards joined."""
    from support.heist import build_heist

    build_heist()
    scene, (width, depth, _) = bpy.context.scene, bpy.data.objects["Yard"].dimensions[:]
    for obj in [obj for obj in scene.objects if obj.type == "MESH"]:
        for column, row in list(np.ndindex(5, 2))[1:]:
            scene.collection.objects.link(twin := obj.copy())
            twin.location.x += column * width
            twin.location.y += row * depth
    return _mapped()


def hills() -> Figures:
    """32 m square, in triangles of half a metre."""
    from support.scenes import link
    from support.shapes import height_field

    def height(x: Any, y: Any) -> Any:
        return 1.6 * np.sin(0.45 * x) * np.cos(0.35 * y) + 0.25 * np.sin(1.1 * x + 0.7 * y)

    corners, mesh = height_field(height, 16, 64).reshape(-1, 3), bpy.data.meshes.new("Hills")
    mesh.from_pydata(corners.tolist(), [], np.arange(len(corners)).reshape(-1, 3).tolist())
    link("Hills", mesh)
    return _mapped()


def _megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _mapped() -> Figures:
    from support.layout_oracle import eyes_over, tree_of, view_by_rays
    from support.levels_scenes import face_values

    scene, before = bpy.context.scene, _megabytes()
    figures = {"seconds": seconds(ops.map_layout), "megabytes": _megabytes() - before}
    obj, random = scene.encounter.layout_map, np.random.default_rng(1)
    meshes = (one for one in scene.objects if one.type == "MESH" and one != obj)
    tree = tree_of(one for one in meshes if one.encounter.blocking != "GLASS")
    eyes = eyes_over(obj, face_values(obj, "eye_height"))
    cells = random.choice(len(eyes), CELLS_CAST_FROM)

    def loop(stride: int) -> tuple[float, Any]:
        """To one cell in every `stride`. A ray serves both of its ends, so half are counted."""
        targets = [eyes[cell] for cell in np.sort(random.permutation(len(eyes))[::stride])]
        took, views = timed(lambda: [view_by_rays(tree, eyes[cell], targets) for cell in cells])
        share = 1 - 0.5 / stride
        return took * share * len(eyes) / len(cells), np.transpose(views) * [[obj["area"]], [1]]

    figures["loop"], exact = loop(1)

    def errors(name: str, areas: Any, longest: Any) -> Figures:
        shares, metres = np.abs(areas / exact[0] - 1), np.abs(longest - exact[1])
        within = float(((shares <= 0.05) & (metres <= 1)).mean())
        return {f"{name} area": shares.max(), f"{name} line": metres.max(), f"{name} ok": within}

    ours = (face_values(obj, name)[cells] for name in ("visible_area", "longest_sight"))
    figures["half loop"], halved = loop(2)
    return figures | errors("our", *ours) | errors("half", *halved) | {"area": obj["area"]}


CASES = {case.__name__: case for case in (stealth, heist, ten_heists, hills)}


def _apart(case: str) -> Figures:
    paths = os.pathsep.join(str(ROOT / name) for name in ("scripts", "tests"))
    command = [sys.executable, "-m", "benchmarks.layout", case]
    output = subprocess.check_output(command, env={**os.environ, "PYTHONPATH": paths}, text=True)
    figures: Figures = json.loads(output.partition("@@")[2].splitlines()[0])
    return figures


def main() -> None:
    peer, one, ten, hilly = map(_apart, CASES)
    print(f"The heist's exposure map and route: {peer['seconds']:.1f} s")
    for found in (one, ten, hilly):
        took = found["seconds"]
        print(f"Map Layout of {found['area']:,.0f} m²: {took:.1f} s, {found['megabytes']:.0f} MB")
        print(f"  BVHTree to every cell: {found['loop']:,.0f} s, {found['loop'] / took:.0f}×")
        print(f"  BVHTree to half of them: {found['half loop']:,.0f} s")
        for name, label in (("our", "Map Layout"), ("half", "Half of them")):
            area, line, within = (found[f"{name} {part}"] for part in ("area", "line", "ok"))
            print(f"  {label}: at worst {area:.1%} and {line:.1f} m; {within:.0%} in 5% and 1 m")
    growth = (ten[name] / one[name] for name in ("seconds", "megabytes"))
    print("Ten times the floor: {:.1f}× the time, {:.1f}× the memory".format(*growth))
    print("Targets: no longer than the map and route; 20× the loop; 15× for ten times the floor")


if __name__ == "__main__":
    use_checkout()
    sys.modules["encounter_kit"].register()
    bpy.ops.wm.read_homefile(use_empty=True)
    print("@@" + json.dumps({name: float(value) for name, value in CASES[sys.argv[1]]().items()}))
    leave()
