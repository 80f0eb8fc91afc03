"""Walks on foot beside those of Recast, with which Godot bakes its navigation meshes."""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np

from encounter_kit.core.navigation.query.obstacles import Unreachable
from encounter_kit.core.simulation.scenario import Marker
from encounter_kit.core.stealth.analysis import Analysis
from support.courses import route_of, scenario_of
from support.levels import floor_of

Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
# The default body, in voxels that divide its sizes.
SETTINGS = {
    "cell_size": 0.1,
    "cell_height": 0.05,
    "agent_radius": 0.2999,
    "agent_height": 1.7999,
    "agent_max_climb": 0.3501,
    "agent_max_slope": 46,
    "filter_walkable_low_height_spans": True,
}


def recast_walks(triangles, pairs, folder):
    """For each of `pairs` (n, 2, 3), the corners of Recast's way, which may end short."""
    middle = triangles.mean(axis=(0, 1))  # Godot has only float32
    corners = (triangles[:, ::-1] - middle).reshape(-1, 3) @ Y_UP.T  # and its faces run clockwise
    questions = {"corners": corners.tolist(), "pairs": ((pairs - middle) @ Y_UP.T).tolist()}
    (folder / "project.godot").write_text("config_version=5\n")
    (folder / "questions.json").write_text(json.dumps(questions | {"settings": SETTINGS}))
    shutil.copy(Path(__file__).parents[1] / "engine" / "recast.gd", folder)
    command = [os.environ["GODOT"], "--headless", "--path", str(folder), "--script", "recast.gd"]
    run = subprocess.run(
        [*command, "--quit-after", "2000"], cwd=folder, capture_output=True, text=True, timeout=600
    )
    assert (folder / "answers.json").exists(), run.stdout + run.stderr
    walks = json.loads((folder / "answers.json").read_text())
    return [np.reshape(walk, (-1, 3)) @ Y_UP + middle for walk in walks]


def compared(triangles, count, folder, farthest=40.0):
    """Seeded pairs (n, 2, 3), and their `walk_lengths`.

    Recast keeps a radius from the rim of the floor, so the ends are well away from that.
    """
    floor, random = floor_of([triangles]), np.random.default_rng(0)
    inner = np.ones(len(floor), dtype=bool)
    for _ in range(3):
        inner = np.append(inner, False)[floor.neighbours].all(axis=1)
    pairs = random.choice(floor.centres[inner], (20 * count, 2))
    apart = np.linalg.norm(pairs[:, 1] - pairs[:, 0], axis=1)
    pairs = pairs[(apart > 2) & (apart < farthest)][:count]
    return pairs, walk_lengths(triangles, pairs, folder)


def walk_lengths(triangles, pairs, folder):
    """For `pairs` (n, 2, 3), the length (n, 2) from above of our walk and Recast's, or inf."""
    scenario, analysis, lengths = scenario_of([triangles], frames=600), Analysis(), []
    for (start, goal), walk in zip(pairs, recast_walks(triangles, pairs, folder), strict=True):
        asked = replace(scenario, start=Marker("start", start), goal=Marker("goal", goal))
        try:
            ours = _flat_length(route_of(asked, analysis).path)
        except Unreachable:
            ours = np.inf
        misses = np.abs(walk[[0, -1]] - (start, goal)) if len(walk) else np.inf
        lengths.append((ours, _flat_length(walk) if np.all(misses < (0.3, 0.3, 1)) else np.inf))
    return np.array(lengths)


def _flat_length(points):
    return np.linalg.norm(np.diff(points[:, :2], axis=0), axis=1).sum()
