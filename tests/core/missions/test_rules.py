"""Doors, keys, switches and distractions, as a player meets them."""

from dataclasses import replace

import numpy as np
import pytest
from support.levels import doorway, wall
from support.locks import door, key, switch, with_doors
from support.shapes import box, turned
from support.simulation import actor, play, room, times_of

from encounter_kit.core.missions.rules import Mission, Objective
from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.perception.perception import Perception, Sense, Watcher
from encounter_kit.core.simulation.live import LiveRun
from encounter_kit.core.simulation.openness import openness
from encounter_kit.core.simulation.player import Hands
from encounter_kit.core.simulation.roles import Chaser, Patrol, Player, Turret
from encounter_kit.core.work import finish
from encounter_kit.core.world.doors import Door
from encounter_kit.core.world.geometry import Piece

EAST, WEST, STILL = (1, 0), (-1, 0), (0, 0)
SECTOR = {"radius": 20, "angle": 2.0}


def gate(needs=""):
    return with_doors(room(*doorway(1.0, reach=12)), door("Door", 0, needs=needs))


def place(name, x, y=0.0):
    return Objective(name, np.array([x, y, 0.0]), np.array([x, y, 0.0]))


def run_in(level, x=-4.0, actors=(), **mission):
    feet = np.array([x, 0, 0.0])
    ground = Ground(level, Body())
    return LiveRun(ground, actors, Player(), feet, np.eye(3)[0], 3.0, mission=Mission(**mission))


def go(run, direction, seconds, **hands):
    for _ in range(round(seconds * 60)):
        run.step(np.array(direction, float), False, hands=Hands(**hands))
    return run.player.feet[0]


def deeds(run):
    return [(deed.kind, deed.name) for deed in run.encounter.progress.deeds]


def test_a_locked_door_stops_the_player_until_it_has_the_key():
    run = run_in(gate("Card"), items=(key("Card", -6, 0),))
    assert go(run, EAST, 2) == pytest.approx(0.07 - 0.3, abs=0.01)
    assert run.encounter.progress.at_hand.name == "Door"
    go(run, WEST, 2)
    assert go(run, EAST, 3) > 2 and deeds(run) == [("TAKEN", "Card"), ("OPENED", "Door")]


def test_a_door_that_needs_nothing_opens_for_anyone_and_shuts_again():
    run = run_in(gate())
    go(run, EAST, 1.4, using=False)
    assert run.encounter.openness == [1]
    assert go(run, EAST, 1, using=False) == pytest.approx(3.2) and run.encounter.openness == [0]


def test_a_switch_and_its_door_wait_for_the_use_key():
    run = run_in(gate("Lever"), items=(switch("Lever", -4, 0.5),))
    go(run, STILL, 0.1, using=False)
    assert not deeds(run) and run.encounter.progress.at_hand.name == "Lever"
    go(run, STILL, 0.1)
    assert go(run, EAST, 2, using=False) < 0
    go(run, EAST, 1 / 60)
    assert go(run, EAST, 1, using=False) > 2


@pytest.mark.parametrize(("duration", "passes"), [(0.9, False), (1.05, True)])
def test_a_timed_door_shuts_when_its_time_is_up_but_not_on_a_body(duration, passes):
    """The switch is let go at x = -3.2, and the doorway begins at -0.23: 0.99 s on."""
    run = run_in(gate("Lever"), items=(switch("Lever", -4, 0, duration),))
    assert (go(run, EAST, 2.5) > 2) == passes and deeds(run)[-1] == ("OFF", "Lever")


def test_nothing_is_touched_through_a_wall_or_a_floor():
    level = room(wall((0, -5), (0.1, 5)), box((-6, -5, 2.0), (-2, 5, 2.1)))
    items = key("Behind", 0.2, 0), key("Upstairs", -4, 0, 1.2), switch("On the wall", 0.02, 0)
    run = run_in(level, items=items, goal=place("Goal", 0.2))
    go(run, EAST, 2)
    assert deeds(run) == [("ON", "On the wall")]


def test_a_key_is_taken_from_the_middle_of_a_table():
    run = run_in(room(box((0, -1, 0), (0.9, 1, 1.0))), items=(key("Card", 0.45, 0, 0.01),))
    go(run, EAST, 2)
    assert deeds(run) == [("TAKEN", "Card")]


@pytest.mark.parametrize(("any_order", "wins"), [(False, False), (True, True)])
def test_stops_count_in_their_order_unless_any_will_do(any_order, wins):
    stops = place("A", 0), place("B", -2)
    run = run_in(room(), goal=place("Goal", 2), stops=stops, any_order=any_order)
    go(run, EAST, 3)
    assert run.encounter.progress.is_won == wins


def test_a_door_that_is_a_stop_must_be_opened():
    run = run_in(gate("Card"), goal=place("Door", 0.1))
    go(run, EAST, 2)
    assert not deeds(run)


@pytest.mark.parametrize(
    ("lose_on", "roles", "loses"),
    [
        ("NEVER", {"chaser": Chaser(speed=9)}, False),
        ("CAUGHT", {"chaser": Chaser(speed=9)}, True),
        ("CAUGHT", {"turret": Turret()}, False),
        ("HIT", {"turret": Turret()}, True),
        ("HIT", {}, False),
        ("SPOTTED", {}, True),
    ],
)
def test_the_designer_chooses_what_loses(lose_on, roles, loses):
    guard = actor((-4, 3, 0), (0, -1, 0), SECTOR, **roles)
    run = run_in(room(), actors=[guard], goal=place("Goal", -1), lose_on=lose_on)
    go(run, STILL, 1)
    go(run, EAST, 1)
    assert deeds(run) == [("FAILED", "Guard") if loses else ("WON", "Goal")]


def test_a_shut_door_stops_sight_and_shots_until_the_player_is_at_it():
    turret = actor((5, 0, 0), (-1, 0, 0), SECTOR, turret=Turret())
    outcome = play(gate(), [turret], lambda time: (-3 + time, 0, 0), 2.6)
    assert times_of(outcome, "SPOTTED") == pytest.approx([3 + 0.07 - 0.7], abs=0.02)
    assert not play(gate("Card"), [turret], (-0.4, 0, 0), 1).events


def test_a_switch_turns_a_camera_off_for_its_duration():
    camera = actor((-4, 5, 0), (0, -1, 0), SECTOR, off_switch="Lever")
    run = run_in(room(), -8, [camera], items=(switch("Lever", -8, 0, 2.0),))
    go(run, EAST, 1)
    go(run, STILL, 2)
    spotted = times_of(run.encounter.outcome(), "SPOTTED")
    assert spotted[-1] == pytest.approx(0.8 / 3 + 2, abs=0.04)


def test_a_chaser_comes_through_a_locked_door_which_is_seen_to_open():
    level = gate("Card")
    hound = actor((3, 0, 0), (-1, 0, 0), chaser=Chaser(detect_radius=9))
    outcome = play(level, [hound], (-3, 0, 0), 3.5)
    shown = openness(level.doors, [hound], outcome.origins, outcome.opened)[:, 0]
    assert times_of(outcome, "CAUGHT") and not shown[[0, -1]].any()
    assert shown[np.abs(outcome.origins[:, 0, 0] - 0.1).argmin()] == 1


@pytest.mark.parametrize("chases", [False, True])
@pytest.mark.once
def test_a_thrown_thing_draws_a_guard_without_a_meter(chases):
    roles = {"chaser": Chaser(detect_radius=0.1)} if chases else {"patrol": Patrol()}
    guard = actor((4, 5, 0), (0, 1, 0), {"radius": 3, "angle": 1.0}, **roles)
    run = run_in(room(), actors=[guard])
    go(run, STILL, 1 / 60, throw=0.0)
    go(run, STILL, 3.9)
    up, along = 9 * np.sin(np.radians(25)), 9 * np.cos(np.radians(25))
    landing = -4 + along * (up + np.sqrt(up**2 + 2 * 9.81 * 1.5)) / 9.81
    origins, turns, _ = run.encounter.latest
    assert run.encounter.distraction.place == pytest.approx([landing, 0, 0], abs=0.02)
    if chases:
        assert np.linalg.norm(origins[0] - (landing, 0, 0)) < 0.7
    else:
        assert np.sin(np.pi / 2 + turns[0]) < -0.9
    go(run, STILL, 9)
    assert np.allclose(run.encounter.latest[0], (4, 5, 0), atol=0.05)
    assert [event.kind for event in run.encounter.events] == ["SUSPICIOUS"]


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_floor_is_judged_behind_doors_as_single_places_are(seed):
    random = np.random.default_rng(seed)
    leaves = [
        turned(box((-0.6, 0, 0), (0.6, 0.05, 2.1)), random.uniform(0, 6))
        + np.append(random.uniform(-2, 2, 2), 0)
        for _ in range(5)
    ]
    doors = (
        Door("Door", (Piece(one, np.eye(4)),), "Card" * (n % 2)) for n, one in enumerate(leaves)
    )
    level = with_doors(room(), *doors)
    feet = np.pad(np.mgrid[-4:4:0.25, -4:4:0.25].reshape(2, -1).T + 0.013, ((0, 0), (0, 1)))
    path = np.linspace(leaves[0].mean(axis=(0, 1)) * (1, 1, 0), (3.1, 2.7, 0), 12)
    gazes = actor(sector={"radius": 6, "angle": 6.3}).gazes[np.zeros(12, int)]
    watcher = Watcher("Guard", path, replace(gazes, eyes=path + np.array([0, 0, 1.6])))
    perception = Perception(level, [watcher], np.arange(12.0), Body(), 1.5)

    runs = finish(perception.seen(feet, 0.25)).by_guard[0][Sense.SEEN]

    for frame in range(12):
        frames = np.full(len(feet), frame)
        singly = perception.notices(feet, 0, False, frames) > 0
        assert (
            0 < singly.mean() < 0.95 and (runs.holds(np.arange(len(feet)), frames) == singly).all()
        )
