"""Routes that fetch keys, press switches and ride lifts."""

import os
from dataclasses import replace

import numpy as np
import pytest
from support.courses import mission_of, reach_of
from support.levels import doorway, slab, wall
from support.locks import door, key, mission_in, report_of, switch, with_lift
from support.missions import guard, looking, played
from support.simulation import actor, play, times_of

from encounter_kit.core import EncounterError
from encounter_kit.core.movement.body import Body
from encounter_kit.core.simulation.roles import Chaser, Patrol, Player
from encounter_kit.core.simulation.rounds import RoundsCache
from encounter_kit.core.stealth.verdict import verdict_of
from encounter_kit.core.work import finish

SEEDS = range(1, 1 + int(os.environ.get("ENCOUNTER_SEEDS", 2)))
HALL = [slab((-8, -3), (8, 3)), *doorway(1.0, reach=3)]
ENDS, SOUTH = [(-4, 0), (4, 0)], (0, -1, 0)


def route_for(scenario, stance="STANDING", margin=0.0):
    return finish(mission_of(scenario, stance, margin).route())


def seconds(route):
    return route.walk.times[-1] * route.frame_time


def wins_unnoticed(scenario, route):
    encounter = played(scenario, route).encounter
    return encounter.progress.is_won and not encounter.events


def words(route):
    return [leg.words for leg in route.legs]


@pytest.mark.parametrize("stance", ["STANDING", "MIXED"])
def test_the_route_fetches_the_key_that_it_needs_and_no_other(stance):
    meshes = [*HALL, *doorway(1.0, x=6, reach=3)]
    doors = door("Door", 0, needs="Card"), door("Side Door", 6, needs="Spare")
    scenario = mission_in(meshes, ENDS, doors, [key("Card", -7, 0), key("Spare", -4, 2.5)])
    route = route_for(scenario, stance)
    assert words(route) == ["Take Card", "Reach Place 1, by Door"]
    assert seconds(route) == pytest.approx((2 * (3 - 0.7) + 8) / 3, abs=0.15)
    assert route.legs[-1].end == route.totals.arrival
    assert wins_unnoticed(scenario, route)


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([key("Card", 6, 0)], "the door 'Door' needs 'Card', which cannot be reached"),
        ([], "the door 'Door' needs 'Card', which is gone"),
        ([switch("Card", -7, 0, 1.5)], "'Door' shuts too soon, as 'Card' stays on for only 1.5 s"),
    ],
)
def test_a_door_that_is_never_passed_is_named_with_its_key(items, message):
    with pytest.raises(EncounterError, match=message):
        route_for(mission_in(HALL, ENDS, [door("Door", 0, needs="Card")], items))


def test_stops_in_any_order_are_taken_the_quickest_way():
    places = [(-7, 0), (3, 0), (-3, 0), (0, 0), (7, 0)]
    route = route_for(mission_in(HALL[:1], places, any_order=True))
    assert words(route) == [f"Reach Place {n}" for n in (2, 3, 1, 4)]
    assert seconds(route) == pytest.approx(14 / 3)


def test_it_waits_before_a_timed_switch_and_not_after():
    """The doorway is watched for the first 10 s, and the switch stays on for 3."""
    sentry = looking(guard((-1, 2.9, 0), SOUTH, degrees=50), np.arange(1600) < 240)
    doors, items = [door("Door", 0, needs="Lever")], [switch("Lever", -6, 0, 3.0)]
    scenario = mission_in(HALL, ENDS, doors, items, [sentry])
    router = mission_of(scenario)
    route = finish(router.route())
    assert not route.seen.any() and 10 - 3 < route.legs[0].end < 10 and seconds(route) < 12.3
    assert wins_unnoticed(scenario, route) and route.latest_start > 50 * 24
    found = finish(router.difficulty(route))
    assert found.best_margin == 5 and (found.legs[1].margin, found.legs[1].cause) == (
        pytest.approx(0, abs=0.1),
        "Guard",
    )


def test_a_timed_door_can_be_run_in_and_out_of():
    places, doors = [(-4, 0), (3, 0), (-5, 0)], [door("Door", 0, needs="Lever")]
    scenario = mission_in(HALL, places, doors, [switch("Lever", -2, 0, 3.0)])
    assert wins_unnoticed(scenario, route_for(scenario))
    with pytest.raises(EncounterError, match="Place 2"):
        route_for(replace(scenario, items=(switch("Lever", -2, 0, 1.5),)))


@pytest.mark.parametrize("guards", [[], [guard((2, 2.9, 0), SOUTH, degrees=50)]])
def test_it_is_enough_to_get_into_a_timed_doorway_in_time(guards):
    """The switch is in reach at x = -5.2, and a body meets the leaf at x = -0.23."""
    dash, doors = (5.2 - 0.23) / 3, [door("Door", 0, needs="Lever")]
    soon, late = (
        mission_in(HALL, ENDS, doors, [switch("Lever", -6, 0, dash + spare)], guards)
        for spare in (0.1, -0.02)
    )
    route = route_for(soon)
    assert played(soon, route).encounter.progress.is_won and route.seen.any() == bool(guards)
    assert report_of(soon).is_winnable and not report_of(late).is_winnable
    with pytest.raises(EncounterError, match="shuts too soon"):
        route_for(late)


def test_two_timers_may_run_together():
    meshes = [*HALL, *doorway(1.0, x=2, reach=3)]
    doors = door("Outer", 0, needs="Short"), door("Inner", 2, needs="Long")
    scenario = mission_in(
        meshes, ENDS, doors, [switch("Long", -6, 2, 4.0), switch("Short", -3, -2, 1.5)]
    )
    route = route_for(scenario)
    assert words(route)[:2] == ["Press Long", "Press Short"] and wins_unnoticed(scenario, route)


@pytest.mark.parametrize(("duration", "is_clean"), [(0.0, True), (4.0, True), (1.0, False)])
def test_a_switch_turns_a_camera_off(duration, is_clean):
    camera = guard((0, 6, 0), SOUTH, degrees=40, off_switch="Lever")
    scenario = mission_in(HALL[:1], ENDS, (), [switch("Lever", -6.5, 0, duration)], [camera])
    route = route_for(scenario)
    assert route.seen.any() != is_clean
    assert not is_clean or (words(route)[0] == "Press Lever" and wins_unnoticed(scenario, route))


def corridor(places, needs, card, watching):
    """0.9 m wide, so that the player must come near the door in its side. A guard is behind it."""
    meshes = [slab((-0.9, -6), (4, 6)), wall((-1.1, -6), (-0.9, 6)), *doorway(1.0)]
    sentry = looking(guard((3, 0, 0), (-1, 0, 0), degrees=40), watching)
    return mission_in(
        meshes, places, [door("Door", 0, needs=needs)], [key("Card", *card)], [sentry]
    )


@pytest.mark.parametrize(
    ("needs", "card", "is_clean"),
    [("Card", (2, 4), True), ("Card", (-0.45, -3), True), ("", (2, 4), False)],
)
def test_a_locked_door_hides_a_player_who_walks_by_with_or_without_its_key(needs, card, is_clean):
    scenario = corridor([(-0.45, -5), (-0.45, 5)], needs, card, np.ones(1600, dtype=bool))
    route = route_for(scenario)
    assert route.seen.any() != is_clean and wins_unnoticed(scenario, route) == is_clean


def test_it_passes_a_watched_door_for_the_key_and_opens_it_once_the_guard_looks_away():
    """That is only from 5 s to 6.25 s."""
    scenario = corridor([(-0.45, -5), (2, 4)], "Card", (-0.45, 5), np.arange(1600) // 30 != 4)
    route = route_for(scenario)
    assert not route.seen.any() and wins_unnoticed(scenario, route)
    assert 5 + 4.3 / 3 < seconds(route) < 5 + 5.3 / 3


def test_a_route_that_must_be_seen_still_plays_the_mission():
    sentry = guard((2, 2.9, 0), SOUTH, degrees=50)
    doors = door("Door", 0, needs="Lever"), door("Back Door", -6, needs="Card")
    meshes, items = (
        [*HALL, *doorway(1.0, x=-6, reach=3)],
        [key("Card", -3, 2), switch("Lever", -7.5, 2, 4.0)],
    )
    scenario = mission_in(meshes, ENDS, doors, items, [sentry])
    route = route_for(scenario, "MIXED")
    assert [(leg.name, leg.cause) for leg in route.legs] == [
        ("Card", ""),
        ("Lever", ""),
        ("Place 1", "Guard"),
    ]
    assert played(scenario, route).encounter.progress.is_won


@pytest.mark.parametrize(("notice_time", "word"), [(2.0, "GLIMPSED"), (0.1, "SPOTTED")])
def test_a_glimpse_through_a_window_is_not_a_failure(notice_time, word):
    meshes = [slab((-6, -0.5), (6, 0.5)), wall((-6, 0.6), (-0.3, 0.7)), wall((0.3, 0.6), (6, 0.7))]
    sentry = guard((0, 9, 0), SOUTH)
    sentry = replace(sentry, senses=replace(sentry.senses, notice_time=notice_time))
    scenario = mission_in(meshes, ENDS, guards=[sentry])
    verdict = finish(verdict_of(scenario, route_for(scenario)))
    assert (verdict.word, verdict.guard) == (word, "Guard")
    assert verdict.peak_suspicion == pytest.approx(min(0.62 / 3 / (0.9 * notice_time), 1), abs=0.02)


@pytest.mark.once
@pytest.mark.parametrize(
    ("count", "orders"), [(2, ""), (6, " in the quickest orders of the keys and stops")]
)
def test_it_says_when_it_has_not_tried_every_order(count, orders):
    places = [(-7 + 2 * n, 0) for n in range(count + 2)]
    scenario = mission_in([slab((-8, -0.5), (8, 1.5))], places, seconds=20, any_order=True)
    assert mission_of(scenario).none_unseen == f"There is no unseen route within 20 s{orders}"


@pytest.mark.once
def test_twelve_keys_in_the_open_are_fetched_in_the_quickest_order():
    doors = [door(f"Door {n}", 1 + n, needs=f"Key {n}") for n in range(12)]
    meshes = [slab((-26, -0.5), (14, 0.5))]
    keys = [key(f"Key {n}", -2 * (n * 5 % 12) - 2, 0) for n in range(12)]
    scenario = mission_in(meshes, [(-25.5, 0), (13.5, 0)], doors, keys)
    assert seconds(route_for(scenario)) == pytest.approx(39 / 3, abs=0.1)
    doors += [door(f"Door {n}", 0, needs=f"Key {n}") for n in range(12, 17)]
    keys += [key(f"Key {n}", -1, 0) for n in range(12, 17)]
    with pytest.raises(EncounterError, match="17 keys and switches in use, over the limit of 16"):
        route_for(mission_in(meshes, ENDS, doors, keys))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.once
def test_among_guards_a_route_wins_and_is_noticed_only_if_it_says_so(seed):
    """Three rooms in a row, each pair joined by a locked door and by one that a switch times."""
    random = np.random.default_rng(seed)
    meshes, doors = [slab((-9, -4), (9, 4))], []
    for x, needs in ((-3, ("Card", "Lever")), (3, ("", "Lever")[:: 1 - 2 * (seed % 2)])):
        meshes += [wall((x, low), (x + 0.2, high)) for low, high in ((-4, -3), (-2, 2), (3, 4))]
        doors += [
            door(f"Door {x} {y}", x, y, need) for y, need in zip((-2.5, 2.5), needs, strict=True)
        ]
    spots = random.uniform((-8, -3.5), (-4, 3.5), (3, 2))
    items = [key("Card", *spots[0]), switch("Lever", *spots[1], random.uniform(1, 5))]
    items.append(switch("Breaker", *spots[2], random.choice([0, 4, 7])))
    path = np.array([(random.uniform(-2, 2), -2.5, 0), (7, -2.5, 0)])
    sweep = Patrol(sweep_angle=random.uniform(0, 2.5), sweep_period=random.uniform(4, 8))
    guards = [
        guard(path[0], name="Walker", hearing=1.5, radius=4, patrol=Patrol(path, pause=1)),
        guard((0, 3.8, 0), SOUTH, "Camera", degrees=40, patrol=sweep, off_switch="Breaker"),
    ]
    places = [(-8.5, 0), (8, random.uniform(0, 3)), (-8.5, 3)][: 2 + (seed % 3 == 0)]
    scenario = mission_in(meshes, places, doors, items, guards, 40)

    route = route_for(scenario, ("MIXED", "STANDING")[seed % 2], 0.1)

    encounter = played(scenario, route).encounter
    assert encounter.progress.is_won and encounter.outcome().suspicion.any() == route.seen.any()


def shaft(rise=(0, 0, 4), **changes):
    """A deck of 2 × 2 m between the ground and a floor on its far side."""
    far = slab((1 + rise[0], -2), (6 + rise[0], 2), rise[2])
    places = [(-4, 0), (4 + rise[0], 0, rise[2])]
    scenario = mission_in([slab((-12, -2), (-1, 2)), far], places, **changes)
    return replace(scenario, level=with_lift(scenario.level, (-1, -1), (1, 1), rise))


@pytest.mark.parametrize("rise", [(0, 0, 4), (5, 0, 0)])
@pytest.mark.parametrize(("start", "trip"), [(-4, 0), (-11, 1)])
@pytest.mark.once
def test_the_route_waits_for_the_lift_and_rides_it(rise, start, trip):
    scenario = shaft(rise)
    scenario = replace(scenario, start=replace(scenario.start, feet=np.array([start, 0, 0.0])))
    route = route_for(scenario, "MIXED")
    assert words(route) == ["Reach Place 1, by Lift"] and wins_unnoticed(scenario, route)
    assert seconds(route) == pytest.approx(8 * trip + 4 + 3.3 / 3, abs=0.25)
    assert not (reach_of(scenario).reach < 2).any()


@pytest.mark.once
def test_a_rider_is_seen_on_the_way_up():
    """The guard looks through the shaft at half height, during the first trip only."""
    sentry = looking(guard((0, 4, 2), SOUTH, degrees=60), np.arange(1600) < 150)
    sentry = replace(sentry, gazes=replace(sentry.gazes, vertical_angle=sentry.gazes.angle / 8))
    scenario = shaft(guards=[sentry])
    route = route_for(scenario)
    assert 12 < seconds(route) < 14 and wins_unnoticed(scenario, route)


@pytest.mark.once
def test_a_chaser_takes_the_lift():
    hound = actor((-6, 0, 0), chaser=Chaser(detect_radius=20))
    caught = times_of(play(shaft().level, [hound], (4, 0, 4), 15), "CAUGHT")
    assert caught == pytest.approx([12 + 3 / 2], abs=0.4)


def test_a_patrol_on_a_deck_rises_with_it():
    scenario = mission_in([slab((-9, -9), (9, 9), -1)], ENDS, player=Player(Body()))
    level = with_lift(scenario.level, (-4, -4), (4, 4), (0, 0, 4))
    walker = guard((-3, 0, 0), patrol=Patrol(np.array([(-3, 0, 0), (3, 0, 0.0)])))
    rounds = finish(RoundsCache().rounds(replace(scenario, level=level, actors=(walker,))))
    for outcome in (play(level, [walker], (9, 9, 0), 5), rounds.outcome(5)):
        assert outcome.origins[[60, 180, 300], 0] == pytest.approx(
            np.array([(-1.5, 0, 0), (1.5, 0, 2), (1.5, 0, 4)]), abs=0.05
        )


@pytest.mark.parametrize("stance", ["STANDING", "CROUCHED", "MIXED"])
def test_a_key_in_the_middle_of_a_table_is_taken_from_its_edge(stance):
    table = wall((-6.45, 0.55), (-5.55, 1.45), 0.8)  # the nearest cells are 0.875 m from the key
    scenario = mission_in(
        [*HALL, table], ENDS, [door("Door", 0, needs="Card")], [key("Card", -6, 1)]
    )
    route = route_for(scenario, stance)
    assert words(route)[0] == "Take Card" and wins_unnoticed(scenario, route)
    assert not report_of(scenario).findings


@pytest.mark.parametrize("size", [0.3, 2.0], ids=["pedestal", "table"])
def test_a_goal_at_the_edge_of_a_table_is_touched_from_the_floor(size):
    table = wall((3.85, -size / 2), (3.85 + size, size / 2), 0.8)
    scenario = mission_in([*HALL, table], [ENDS[0], (4, 0, 0.8)])
    route = route_for(scenario)
    assert route.path[-1, 2] == pytest.approx(0, abs=0.01) and wins_unnoticed(scenario, route)
    assert not report_of(scenario).findings


@pytest.mark.parametrize("item", [key("Card", -7, 0), switch("Card", -2, 0, 9.0)])
def test_a_start_in_a_locked_doorway_is_told_so(item):
    scenario = mission_in(HALL, [(0.1, 0), ENDS[1]], [door("Door", 0, needs="Card")], [item])
    with pytest.raises(EncounterError, match="'Place 0' is in the doorway of 'Door'"):
        route_for(scenario)


def test_a_leg_is_not_by_a_door_that_it_only_comes_up_to():
    scenario = mission_in(HALL, [ENDS[0], (-0.2, 0), (-4, 2)], [door("Door", 0)])
    assert words(route_for(scenario)) == ["Reach Place 1", "Reach Place 2"]
