"""What Check Level finds, one fault at a time."""

import numpy as np
import pytest
from support.courses import reach_of
from support.levels import doorway, slab, stairs, wall
from support.locks import door, key, mission_in, report_of, switch
from support.missions import guard, looking

from encounter_kit.core import EncounterError
from encounter_kit.core.movement.body import Body
from encounter_kit.core.simulation.roles import Patrol, Player
from encounter_kit.core.stealth.routing import risks

HALL = [slab((-8, -3), (8, 3)), *doorway(1.0, reach=3)]
ENDS, SOUTH, DROPS = [(-4, 0), (4, 0)], (0, -1, 0), Player(Body(max_drop=2.0))


def found_in(*arguments, margin=0.0, **options):
    report = report_of(mission_in(*arguments, **options), margin)
    return [(one.kind, one.name, one.message) for one in report.findings]


def round_a_pit(depth):
    ring = [
        slab((-6, -4), (6, 1)),
        slab((-6, 3), (6, 4)),
        slab((-6, 1), (-1, 3)),
        slab((1, 1), (6, 3)),
    ]
    sides = [
        wall((x, y), (x + 2, y + 2), depth - 0.1, -depth)
        for x, y in ((-3, 1), (1, 1), (-1, -1), (-1, 3))
    ]
    return ring + [slab((-1, 1), (1, 3), -depth), *sides] * bool(depth)


def test_a_sound_level_has_no_findings():
    meshes = [*HALL, *stairs(2, 1.5, 3, 12), wall((-7, -2.5), (-4.5, -0.5), 2)]
    report = report_of(
        mission_in(meshes, ENDS, [door("Door", 0, needs="Card")], [key("Card", -7, 2)])
    )
    assert not report.findings and report.is_winnable and report.best_margin == 5


def test_a_key_behind_its_own_door_names_both():
    found = found_in(HALL, ENDS, [door("Door", 0, needs="Card")], [key("Card", 6, 0)])
    assert [one[:2] for one in found] == [("UNREACHABLE", "Door"), ("UNREACHABLE", "Card")]
    assert "needs 'Card', which cannot be reached" in found[0][2]


def test_a_key_past_a_goal_that_fills_the_corridor_is_said_to_lie_there():
    corridor, ends = [slab((0, -0.5), (20, 0.5))], [(2.125, 0.125), (8.125, 0.125)]
    found = found_in(corridor, ends, [door("Door", 17, needs="Card")], [key("Card", 12, 0)])
    assert found == [("UNREACHABLE", "Card", "'Card' lies past the goal, where the mission ends")]


def test_a_deleted_key_and_an_idle_switch_are_findings():
    found = found_in(
        HALL, [(-4, 0), (-6, 0)], [door("Door", 0, needs="Card")], [switch("Lever", -7, 0)]
    )
    assert [one[:2] for one in found] == [("UNREACHABLE", "Door"), ("UNUSED", "Lever")]


def test_dropping_off_a_ledge_without_its_key_is_a_soft_lock():
    meshes = [*HALL, wall((-8, -3), (-3, 3), 1.5)]
    options = [door("Door", 0, needs="Card")], [key("Card", -7, 2, 1.5)]
    ((kind, name, message),) = found_in(meshes, [(-4, 0, 1.5), (4, 0)], *options, player=DROPS)
    assert (kind, name) == ("SOFT_LOCK", "Card")
    assert message.startswith("Drop to (") and "without 'Card'" in message


def test_a_key_that_cannot_be_missed_is_no_soft_lock():
    meshes = [slab((-8, -0.5), (8, 0.5)), wall((-8, -0.5), (-3, 0.5), 1.5)]
    options = [door("Door", 0, needs="Card")], [key("Card", -5, 0, 1.5)]
    assert not found_in(meshes, [(-7, 0, 1.5), (4, 0)], *options, player=DROPS)


def test_a_timed_door_that_shuts_behind_the_player_is_a_soft_lock():
    places, doors = [(-4, 0), (3, 0), (-7, 0)], [door("Door", 0, needs="Lever")]
    ((kind, _, message),) = found_in(HALL, places, doors, [switch("Lever", -2, 0, 5.0)])
    assert kind == "SOFT_LOCK" and "Press 'Lever'" in message and "let it shut" in message


@pytest.mark.parametrize(("depth", "kind"), [(1.5, "TRAP"), (4, "FALL"), (0, "FALL")])
def test_a_pit_is_a_trap_or_a_fall(depth, kind):
    scenario = mission_in(round_a_pit(depth), ENDS, player=DROPS)
    (finding,) = report_of(scenario).findings
    assert finding.kind == kind and np.abs(finding.place[:2] - (0, 2)).max() < 1.3
    falls = [fall.depth for fall in reach_of(scenario).falls]
    assert falls == pytest.approx([depth or np.inf] * (kind == "FALL"))


def test_a_shallow_pit_is_a_fall_for_a_player_who_takes_no_drops():
    ((kind, _, message),) = found_in(round_a_pit(1.2), ENDS)
    assert kind == "FALL" and "fall 1.2 m" in message


@pytest.mark.parametrize("stop", [(0, 9), (0, 0, 2)], ids=["off the floor", "too high"])
def test_a_stop_that_is_out_of_reach_is_one_finding_and_not_the_goal(stop):
    meshes = [slab((-6, -3), (6, 3)), wall((-1, -1), (1, 1), 2)]
    found = found_in(meshes, [ENDS[0], stop, ENDS[1]])
    assert [one[:2] for one in found] == [("UNREACHABLE", "Place 1")]


def test_without_a_goal_a_trap_is_where_there_is_no_way_back():
    assert [one[0] for one in found_in(round_a_pit(1.5), ENDS, player=DROPS, goal=None)] == ["TRAP"]


def test_without_a_goal_a_soft_lock_is_not_about_winning():
    options = [door("Door", 0, needs="Lever")], [switch("Lever", -2, 0, 5.0)]
    ((_, _, message),) = found_in(HALL, ENDS, *options, goal=None)
    assert message.endswith("there is then no way back")


def test_a_room_without_a_doorway_is_found():
    box = [
        wall((1, 1), (4, 1.1)),
        wall((1, 4), (4, 4.1)),
        wall((1, 1), (1.1, 4)),
        wall((4, 1), (4.1, 4.1)),
    ]
    ((kind, _, message),) = found_in([slab((-6, -6), (6, 6)), *box], ENDS)
    assert kind == "UNREACHABLE" and message.startswith("No way leads to the 5 m²")


def test_a_patrol_that_cannot_walk_its_path_is_found():
    meshes = [slab((-6, -6), (6, 6)), wall((-6, 3), (6, 3.2))]
    walker = guard((0, 2, 0), radius=0.1, patrol=Patrol(np.array([(0, 2, 0), (0, 5, 0.0)])))
    assert ("PATROL", "Guard") in [one[:2] for one in found_in(meshes, ENDS, guards=[walker])]


@pytest.mark.parametrize(
    ("gap", "margin", "words"),
    [(60, 0.5, ""), (60, 1.5, "under the 1.50 s"), (0, 0, "spotted by 'Guard'")],
)
def test_a_margin_under_the_wanted_one_is_found(gap, margin, words):
    watching = np.abs(np.arange(1600) - 100) >= gap / 2
    sentry = looking(guard((0, 3, 0), SOUTH, degrees=40), watching)
    found = found_in([slab((-6, -0.5), (6, 0.5))], ENDS, guards=[sentry], margin=margin)
    assert [(*one[:2], words in one[2]) for one in found] == [("MARGIN", "Guard", True)] * bool(
        words
    )


def test_a_level_too_large_to_route_is_refused_and_not_called_unwinnable(monkeypatch):
    monkeypatch.setattr(risks, "MOST_RUNS", 10)
    with pytest.raises(EncounterError, match="over the limit of 10"):
        found_in(HALL, ENDS, guards=[guard((0, 2, 0), SOUTH)])
