"""Simulate and a kept run, with doors, keys, switches and a distraction."""

from contextlib import nullcontext

import bpy
import numpy as np
import pytest
from mathutils import Vector
from support.levels_scenes import with_stops
from support.lockup import lockup
from support.scenes import (
    animate,
    another_add_on,
    empty,
    evaluated_at,
    key_dump,
    matrix_at,
    poly_curve,
    position_at,
    select,
)
from support.simulation_scenes import arena, cast_as, events

from encounter_kit.blender_addon.actors.bakes import SIMULATION
from encounter_kit.blender_addon.baking.fingerprints import (
    LEVEL,
    UNDISTURBED,
    AnyOrder,
    fingerprint,
)
from encounter_kit.blender_addon.baking.freshness import is_out_of_date
from encounter_kit.blender_addon.playtest.mission_hud import draw_objectives
from encounter_kit.blender_addon.playtest.session import Session
from encounter_kit.blender_addon.reading.cast import read_to_play
from encounter_kit.blender_addon.reading.missions import mission_inputs
from encounter_kit.blender_addon.reading.scenario import read_scenario
from encounter_kit.blender_addon.viewport.drawing import Drawing
from encounter_kit.core.numerics.equality import same
from encounter_kit.core.work import finish

ops, EAST = bpy.ops.encounter, np.array([1.0, 0.0])
AT_THE_DOOR = 61  # the frame on which `walked` has the player there


def walked():
    """At 2 m/s."""
    animate(lockup(), "location", {1: (0, 0, 0), 97: (8, 0, 0)})
    return bpy.data.objects


def happened():
    return [(kind, name) for kind, name, _ in events()]


def test_simulate_takes_the_key_opens_the_door_and_clear_bake_gives_both_back():
    objects = walked()
    ops.simulate()

    assert happened() == [
        *(("taken", "Card"), ("on", "Breaker"), ("opened", "Gate")),
        *(("won", "Player"), ("off", "Breaker")),
    ]
    assert [matrix_at(objects["Card"], frame)[2, 2] for frame in (1, 20)] == [1, 0]
    places = [position_at(objects["Gate"], frame) for frame in (1, AT_THE_DOOR, 100)]
    np.testing.assert_allclose(np.abs(places), [(5, 0, 0), (5, 0.96, 0), (5, 0, 0)], atol=1e-4)

    bpy.context.scene.frame_set(AT_THE_DOOR)
    ops.clear_bake(kind="SIMULATION")
    for obj in (objects["Gate"], objects["Card"]):
        assert obj.animation_data is None
        assert (obj.delta_location[:], obj.delta_scale[:]) == ((0, 0, 0), (1, 1, 1))


@pytest.mark.parametrize(
    ("slide", "shift"),
    [
        ("RIGHT", (0.96, 0, 0)),
        ("LEFT", (-0.96, 0, 0)),
        ("UP", (0, 0, 2.016)),
        ("DOWN", (0, 0, -2.016)),
    ],
)
@pytest.mark.once
def test_a_door_slides_the_chosen_way_on_its_own_axes(slide, shift):
    door = walked()["Gate"]
    ops.simulate()
    door.encounter.door.slide = slide
    assert is_out_of_date(bpy.context, bpy.context.scene, SIMULATION) == (slide != "RIGHT")
    ops.simulate()

    moved = np.linalg.inv(matrix_at(door, 1)) @ matrix_at(door, AT_THE_DOOR)
    np.testing.assert_allclose(moved[:3, 3], shift, atol=1e-4)


def test_the_keys_of_a_simulation_change_nothing_that_maps_and_routes_read():
    objects, context = walked(), bpy.context

    def read():
        scenario = finish(read_scenario(context, {}, 12.0))
        inputs = [UNDISTURBED, LEVEL, AnyOrder(mission_inputs(context.scene))]
        return (
            scenario.level.contents,
            scenario.items,
            scenario.known_until,
            fingerprint(context, inputs),
        )

    before = read()
    ops.simulate()
    keys = key_dump(objects["Gate"])
    context.scene.frame_set(AT_THE_DOOR)
    assert same(before, read())
    assert not is_out_of_date(context, context.scene, SIMULATION)
    ops.simulate()
    assert key_dump(objects["Gate"]) == keys

    objects["Breaker"].encounter.switch.duration = 0.5
    assert is_out_of_date(context, context.scene, SIMULATION)
    ops.simulate()
    assert ("failed", "Player") in happened() and ("won", "Player") not in happened()


def test_remove_role_takes_the_simulations_keys_off_a_door():
    door = walked()["Gate"]
    ops.simulate()
    select(door)
    ops.remove_role(role="DOOR")

    assert door.animation_data is None and not finish(read_scenario(bpy.context, {}, 0)).level.doors


@pytest.mark.once
def test_a_kept_run_is_simulated_again_with_what_its_hands_did():
    player, context = lockup(), bpy.context
    listener = cast_as(empty("Listener", (-4, 6, 0)), "sector", radius=1, notice_time=1)
    session = Session(context, finish(read_to_play(context)), player)
    for step in range(200):
        if step == 7:
            session.throw(2.0 + 2 * np.pi)
        session.step(EAST, False, False, using=step == 120)  # past the switch, at the door
    assert session.run.player.feet[0] > 6
    finish(session.keep(context))
    kept, turns = events(), key_dump(listener)

    assert {("opened", "Gate"), ("suspicious", "Listener"), ("failed", "Player")} <= {*happened()}
    assert ("on", "Breaker") not in happened()
    ops.simulate()
    assert events() == kept and key_dump(listener) == turns
    ops.clear_bake(kind="PLAYTEST")
    assert evaluated_at(player, 1).get("using") is None


@pytest.mark.parametrize("setting", ["frame handler", "hidden"])
@pytest.mark.once
def test_how_the_scene_is_set_up_changes_no_deed(setting):
    objects, scene = walked(), bpy.context.scene
    ops.simulate()
    expected = events()
    if setting == "hidden":
        for name in ("Gate", "Card", "Breaker"):
            objects[name].hide_set(True)
    scene.frame_set(AT_THE_DOOR)
    with another_add_on() if setting == "frame handler" else nullcontext():
        ops.simulate()
        (door,) = finish(read_scenario(bpy.context, {}, 1.0)).level.doors

    assert events() == expected
    np.testing.assert_allclose(door.foot, (5, 0, 0), atol=1e-5)


@pytest.mark.once
def test_stops_in_any_order_all_have_beacons_and_the_nearest_is_named():
    player, stored = lockup(), bpy.context.scene.encounter
    with_stops((-6, 0, 0), (2, 0, 0))
    stored.route_order = "ANY"
    session = Session(bpy.context, finish(read_to_play(bpy.context)), player)

    def shown():
        draw_objectives(drawing := Drawing(), session.run.encounter.progress, np.zeros(3))
        return [line.text for line in (*drawing.labels, *drawing.notes)]

    assert shown() == ["Stop 1", "Stop 2", "Stop 1 of 2: Stop 2, 2 m away"]
    for _ in range(40):
        session.step(EAST, False, False, False)
    assert shown() == ["Stop 2 of 2: Stop 1", "Stop 2 of 2: Stop 1, 6 m away"]


def test_an_older_file_cannot_be_lost(request):
    assert bpy.context.scene.encounter.lose_on == "CAUGHT"
    bpy.ops.wm.open_mainfile(
        filepath=str(request.config.rootpath / "tests/fixtures/demo_format_2.blend")
    )
    assert bpy.context.scene.encounter.lose_on == "NEVER"


def second_of(kind, name):
    (frame,) = (frame for *what, frame in events() if what == [kind, name])
    return (frame - 1) / 24


@pytest.mark.parametrize("mover", ["its keys", "a patrol"])
def test_a_key_and_a_goal_that_move_are_touched_where_they_are(mover):
    """The player walks east at 2 m/s. Each comes to meet it at 1 m/s."""
    animate(arena((0, 0, 0), 6), "location", {1: (0, 0, 0), 121: (10, 0, 0)})
    things = empty("Card", (5, 0, 1)), empty("Exit", (9, 0, 0))
    select(things[0]), ops.add_key()
    bpy.context.scene.encounter.route_goal = things[1]
    for thing in things:
        x, _, z = thing.location
        if mover == "its keys":
            animate(thing, "location", {1: (x, 0, z), 121: (x - 5, 0, z)})
        else:
            path = poly_curve("Path", [(x, 0, 0), (x - 5, 0, 0)])
            thing.parent = cast_as(empty("Porter", (x, 0, 0)), "patrol", path=path, speed=1)
            thing.location = 0, 0, z

    ops.simulate()

    assert second_of("taken", "Card") == pytest.approx((5 - 0.8) / 3, abs=0.03)
    assert second_of("won", "Player") == pytest.approx((9 - 0.55) / 3, abs=0.03)
    for operator in (ops.find_route, ops.check_level):
        with pytest.raises(RuntimeError, match="'Exit' moves"):
            operator()


def test_a_key_that_only_spins_and_bobs_is_fetched_by_a_route():
    card = walked()["Card"]
    animate(card, "location", {1: card.location[:], 25: card.location + Vector((0, 0, 0.3))})
    animate(card, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 6)})
    ops.find_route(start="Player")
    assert "Card" in bpy.context.scene.encounter.route_legs[0].words
