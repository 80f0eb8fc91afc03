"""From the installed zip into an empty Godot project: the game does what Blender simulated."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from checkout import ROOT
from support.demo import demo_folder
from support.godot_addon import godot, needs_godot
from support.godot_game import (
    JOLT,
    NEW_PROJECT,
    Y_UP,
    import_project,
    new_project,
    pack,
    play,
)

pytestmark = needs_godot

SEEDS = max(int(os.environ.get("ENCOUNTER_SEEDS", 0)), 5)
LEVELS = ["demo", "centimetres", "targets", *(f"level {seed}" for seed in range(SEEDS))]
STEP = 1 / 60 + 1e-4
# Of two ways over the cells that are equally long, Godot's search may take the other.
CHASE_SECONDS, CHASE_METRES = 0.25, 0.75


@pytest.fixture(scope="module")
def sent(tmp_path_factory):
    """The project, and Blender's answers for each scene in it."""
    folder = tmp_path_factory.mktemp("sent")
    project, answers = new_project(folder / "my game"), folder / "answers.json"
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "support.godot_sender",
            folder / "profile",
            project,
            answers,
            demo_folder(folder) / "demo.blend",
            str(SEEDS),
        ],
        cwd=ROOT / "tests",
        env=os.environ | {"PYTHONPATH": str(ROOT / "scripts")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    import_project(project)
    return project, json.loads(answers.read_text(encoding="utf-8"))


def replay(game, answers, names):
    jobs = [
        {
            "scene": f"res://{name}.tscn",
            "steps": len(answers[name]["replay"]),
            "replay": answers[name]["replay"],
            "watch": list(answers[name]["places"]),
        }
        for name in names
    ]
    return dict(zip(names, play(game, *jobs), strict=True))


@pytest.fixture(scope="module")
def replayed(sent):
    return replay(*sent, LEVELS)


def compare(found, expected):
    end = (len(expected["replay"]) - 1) / 60
    chases = [time for _, actor, time in expected["events"] if actor in expected["chasers"]]
    chase = min(chases, default=np.inf)

    def within(events, last):
        return [event for event in events if event[2] <= last]

    def assert_same(ours, theirs, seconds):
        assert [event[:2] for event in ours] == [event[:2] for event in theirs]
        assert [event[2] for event in ours] == pytest.approx([e[2] for e in theirs], abs=seconds)

    # Blender fires nothing on its last step, and a game has none.
    theirs = within(expected["events"], end - STEP)
    before = within(theirs, chase + 1e-4)
    assert_same(found["events"][: len(before)], before, STEP)
    for actor in {event[1] for event in theirs + within(found["events"], end - CHASE_SECONDS)}:
        own, wanted = ([e for e in events if e[1] == actor] for events in (found["events"], theirs))
        count = max(len(within(events, end - CHASE_SECONDS)) for events in (own, wanted))
        assert_same(own[:count], wanted[:count], CHASE_SECONDS)
    for name, places in expected["places"].items():
        traced = np.array(found["traces"][name])[::30, :3]
        gaps = np.linalg.norm(traced[: len(places)] - np.array(places) @ Y_UP.T, axis=1)
        # Between two steps Blender's keys cut a corner, and physics has a door one step ahead.
        is_early = np.arange(len(gaps)) / 2 <= chase
        assert gaps[is_early].max() < 0.002, name
        assert gaps.max() < (CHASE_METRES if name in expected["chasers"] else 0.25), name


@pytest.mark.parametrize("name", LEVELS)
def test_a_replayed_player_gives_blenders_events(name, sent, replayed):
    compare(replayed[name], sent[1][name])


def test_the_levels_have_every_kind_of_event(sent):
    kinds = {event[0] for name in LEVELS for event in sent[1][name]["events"]}

    assert kinds == {"suspicious", "spotted", "alerted", "lost", "fired", "hit", "caught"}
    assert all(len(sent[1][name]["events"]) > 3 for name in LEVELS)


@pytest.fixture(scope="module")
def packed(sent):
    """With Jolt, the other physics engine, which new projects have."""
    project = sent[0]
    settings = (project / "project.godot").read_bytes()
    assert settings.startswith(NEW_PROJECT.encode())
    (project / "project.godot").write_bytes(settings + JOLT.encode())
    game = pack(project, LEVELS, project.parent / "packed" / "game.pck")
    (project / "project.godot").write_bytes(settings)
    return game


def test_a_packed_game_gives_the_same(sent, packed):
    for name, found in replay(packed, sent[1], LEVELS).items():
        compare(found, sent[1][name])


@pytest.mark.parametrize("game", ["project", "packed"])
def test_the_demo_is_won_unseen_by_input_actions_alone(game, sent, packed):
    route = sent[1]["demo"]["route"]
    job = {"scene": "res://demo.tscn", "steps": len(route["follow"]), "follow": route["follow"]}

    (found,) = play(packed if game == "packed" else sent[0], job)

    assert found["stops"] == route["stops"]
    assert found["won"] == pytest.approx(route["won"], abs=0.1)
    assert [event for event in found["events"] if event[2] <= found["won"]] == []


def test_a_blockout_is_walked_through_its_openings_and_up_its_flights(sent):
    route = sent[1]["building"]["route"]
    job = {"scene": "res://building.tscn", "steps": len(route["follow"]), "follow": route["follow"]}

    (found,) = play(sent[0], job)

    assert found["won"] == pytest.approx(route["won"], abs=0.1) and route["won"] > 5


def test_the_bot_takes_the_demos_jumps_and_links_and_the_blockouts_vent(sent):
    bot = "--script", "addons/encounter_kit/bot/run.gd", "--", "demo.tscn", "building.tscn"

    printed = godot(sent[0], "--fixed-fps", 60, *bot)

    times = [float(line.split()[2]) for line in printed.splitlines() if "Won in" in line]
    wanted = [sent[1][name]["route"]["won"] for name in ("demo", "building")]
    assert times == pytest.approx(wanted, abs=0.1)
