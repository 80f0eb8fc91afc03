"""Live follows edits, writes nothing, and ends on what a cold bake gives."""

import os
from contextlib import nullcontext

import bpy
import numpy as np
import pytest
from support.levels_scenes import face_centres, face_values, guard, the_room, two_doors
from support.scenes import (
    animate,
    another_add_on,
    cube,
    data_counts,
    delete,
    duplicate,
    fcurves,
    position_at,
    select,
)
from support.users_data import snapshot

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.live.staleness import stale_bakes
from encounter_kit.blender_addon.scene import changes
from encounter_kit.blender_addon.sight.watching import watch
from encounter_kit.blender_addon.stealth.live import live_answers
from encounter_kit.blender_addon.viewport.overlays import drawings

ops = bpy.ops.encounter


def settled():
    """Redraws and runs the timer, as a window would. Returns the answers, and each state shown."""
    states = []
    while (live := live_answers(bpy.context)) and scheduler.is_busy():
        scheduler.run_slice()
        notes = [note.text for drawing in drawings(bpy.context) for note in drawing.notes]
        states += [notes[0]] * (notes[:1] != states[-1:])
    return live, states


def assert_is_what_a_cold_bake_gives(live):
    stored = bpy.context.scene.encounter
    found, route, ways, difficulty = live.exposure, live.route, live.ways, live.difficulty
    changes.forget_everything()
    select()
    ops.map_exposure()
    assert not found.is_draft and not route.is_draft
    np.testing.assert_allclose(
        found.result.cells.centres[:, :2], face_centres(stored.exposure_map)[:, :2], atol=1e-4
    )
    for stance, suffix in enumerate(("", "_crouched")):
        for name, values in found.result.attributes(stance).items():
            baked = face_values(stored.exposure_map, name + suffix)
            np.testing.assert_array_equal(values.astype(np.float32), baked, name)
    if route.problem is not None:
        with pytest.raises(RuntimeError, match=route.problem[:30]):
            ops.find_route()
    else:
        ops.find_route()
        totals = route.result.totals
        assert (totals.length, 1 + totals.arrival * 24, totals.seen * 24) == pytest.approx(
            [stored.route[name] for name in ("length", "arrival_frame", "frames_seen")]
        )
        assert ways.result.area == stored.route["area_ways_through"]
        assert getattr(difficulty.result, "best_margin", None) == stored.route.get("best_margin")


@pytest.mark.once
def test_an_edit_gets_a_draft_and_then_the_exact_answer(scene, monkeypatch):
    monkeypatch.setattr(scheduler, "SLICE_SECONDS", 1e-4)
    walker = the_room()
    assert live_answers(bpy.context) is None
    scene.encounter.use_live = True
    assert settled()[0].exposure.result.totals(0)["area_never_seen"] == pytest.approx(52, abs=1)

    walker.encounter.patrol.path.location = (5, 5, 0)
    live, states = settled()

    assert states[-2:] == ["Live: draft", "Live"]
    assert live.exposure.result.totals(0)["area_never_seen"] == pytest.approx(132, abs=1)
    assert_is_what_a_cold_bake_gives(live)


@pytest.mark.once
def test_a_way_through_closes_in_the_draft_as_a_guard_is_dragged_over_it(scene, monkeypatch):
    monkeypatch.setattr(scheduler, "SLICE_SECONDS", 1e-4)
    watcher, passages = two_doors(), np.array([(0, 3, 0.0), (0, -3, 0.0)])
    scene.encounter.use_live, scene.encounter.exposure_shown = True, "WAYS_THROUGH"
    scene.encounter.route_count = 2
    before = settled()[0].ways.result
    assert before.holds(passages).all()

    watcher.location.y = 4.5
    while (live := live_answers(bpy.context)).ways.result is before:
        scheduler.run_slice()

    assert live.ways.is_draft and live.ways.result.holds(passages).tolist() == [False, True]
    assert_is_what_a_cold_bake_gives(settled()[0])


@pytest.mark.once
def test_selecting_and_scrubbing_compute_nothing(scene):
    the_room()
    animate(cube("Door", (4, -3, 1)), "location", {1: (4, -3, 1), 50: (4, -3, 3)})
    ops.simulate()
    scene.encounter.use_live = True
    found = settled()[0].exposure

    select(bpy.data.objects["Crate"])
    scene.frame_set(30)

    assert settled()[0].exposure is found


def test_it_writes_nothing_and_keeps_a_move_that_is_not_keyed(scene):
    walker = the_room()
    animate(walker, "rotation_euler", {1: (0, 0, 0), 200: (0, 0, 2)})
    ops.simulate()
    scene.encounter.use_live = True
    scene.frame_set(40)
    walker.location.z = 5
    bpy.context.view_layer.update()
    before = snapshot(), data_counts(), walker.animation_data.action

    assert settled()[0].route.result is not None

    assert (snapshot(), data_counts(), walker.animation_data.action) == before
    assert (walker.location.z, scene.frame_current, len(bpy.data.scenes)) == (5, 40, 1)


def test_scrubbing_previews_a_patrol_until_fresh_keys_play_it(scene):
    walker = the_room()
    scene.encounter.use_live = True

    def eye_at(frame):
        settled()
        scene.frame_set(frame)
        return watch(bpy.context, walker).gaze.eyes[0, :2]

    assert eye_at(49) == pytest.approx((-2, -1), abs=1e-3)
    assert position_at(walker, 49) == pytest.approx((-2, 2, 0.9))
    ops.simulate()
    walker.encounter.patrol.speed = 0.5
    assert eye_at(49) == pytest.approx((-2, 1), abs=1e-3)
    scene.encounter.use_live = False
    assert eye_at(49) == pytest.approx((-2, -1), abs=1e-3)


@pytest.mark.once
def test_a_problem_is_shown_and_goes_when_it_is_mended(scene):
    walker = the_room()
    scene.encounter.use_live = True
    settled()
    delete(walker.encounter.patrol.path)
    live, states = settled()
    assert live.exposure.result is None and "path of 'Guard' was deleted" in states[-1]
    walker.encounter.patrol.path = None
    assert settled()[1][-1] == "Live"


def test_deleting_what_is_half_read_is_safe(scene, monkeypatch):
    monkeypatch.setattr(scheduler, "SLICE_SECONDS", 1e-4)
    the_room()
    animate(door := cube("Door"), "location", {1: (4, -3, 1), 300: (4, -3, 3)})
    scene.encounter.use_live = True
    live_answers(bpy.context)
    for _ in range(3):
        scheduler.run_slice()
    assert live_answers(bpy.context).rounds.result is None and len(bpy.data.scenes) == 1
    bpy.data.objects.remove(door)
    assert_is_what_a_cold_bake_gives(settled()[0])


def edits(random, walker, sweeper, door):
    scene, stored = bpy.context.scene, bpy.context.scene.encounter

    def crate():
        return random.choice([o for o in scene.objects if o.name.startswith(("Crate", "Pillar"))])

    def nudge(vector):
        vector[:2] = np.add(vector[:2], random.uniform(-0.8, 0.8, 2))

    def reshape(obj):
        obj.data.vertices[1].co.z += 0.3
        obj.data.update()

    return [
        lambda: nudge(crate().location),
        lambda: nudge(duplicate(crate()).location),
        lambda: reshape(random.choice([crate(), door])),
        lambda: setattr(crate().rotation_euler, "z", random.uniform(0, 3)),
        lambda: setattr(random.choice([crate(), door]).encounter, "blocking", "GLASS"),
        lambda: (obj := random.choice([crate(), door])).hide_set(not obj.hide_get()),
        lambda: setattr(door, "hide_viewport", not door.hide_viewport),
        lambda: nudge(walker.encounter.patrol.path.data.splines[0].points[2].co),
        lambda: setattr(walker.encounter.patrol, "speed", random.uniform(1, 3)),
        lambda: setattr(
            random.choice([walker, sweeper]).encounter.sector, "angle", random.uniform(1, 2)
        ),
        lambda: animate(sweeper, "location", {60: (*random.uniform(-3, 3, 2), 0)}),
        lambda: animate(door, "location", {40: (4, -3, random.uniform(1, 4))}),
        lambda: setattr(stored, "sight_height", random.uniform(1, 1.7)),
        lambda: setattr(stored, "route_stance", "CROUCHED"),
        lambda: nudge(stored.route_goal.location),
        lambda: setattr(scene.encounter, "time_limit", random.uniform(8, 14)),
        lambda: scene.frame_set(int(random.integers(1, 100))),
        ops.simulate,
    ]


@pytest.mark.parametrize("seed", range(int(os.environ.get("ENCOUNTER_SEEDS", 2))))
@pytest.mark.once
def test_after_random_edits_the_answers_are_those_of_a_cold_run(scene, seed):
    random, walker = np.random.default_rng(seed), the_room(120)
    sweeper, door = guard((2, 4, 0), name="Sweeper", radius=6), cube("Door", size=(0.3, 3, 2))
    animate(sweeper, "rotation_euler", {1: (0, 0, 0), 120: (0, 0, 5)})
    animate(door, "location", {1: (4, -3, 1), 80: (4, -3, 3.5)})
    scene.encounter.walk_speed, scene.encounter.use_live = 14, True
    choices = edits(random, walker, sweeper, door)
    for _ in range(2):
        settled()
        for edit in random.choice(choices, 5):
            edit()
            live_answers(bpy.context)
            for _ in range(random.choice([0, 2, 10, 1000])):
                scheduler.run_slice()
        assert_is_what_a_cold_bake_gives(settled()[0])


def yard(scene):
    scene.frame_end, scene.encounter.cell_size, scene.encounter.use_live = 30, 0.5, True
    cube("Floor", (0, 0, -0.1), (8, 6, 0.2))
    return guard((-3, 0, 0), radius=9, eye_height=1.5), cube("Door", (0, 0, 1), (0.2, 3, 2))


def time_seen():
    return settled()[0].exposure.result.totals(0)["mean_exposure"]


def test_a_door_that_opens_later_hides_the_floor_for_longer(scene):
    _, door = yard(scene)
    scene.encounter.time_limit = 30 / 24
    animate(door, "location", {1: (0, 0, 1), 11: (0, 0, 5)}, "CONSTANT")
    assert settled()[0].exposure.result.exposure.share_seen[0].max() == 1

    for curve in fcurves(door):
        curve.keyframe_points[1].co.x = 25
    door.update_tag()

    shares = settled()[0].exposure.result.exposure.share_seen[0]
    assert np.unique(shares) == pytest.approx([0, 6 / 30, 1])


@pytest.mark.parametrize("neighbour", [nullcontext, another_add_on])
def test_a_drag_that_scrubbing_drops_is_dropped_from_the_answers(scene, neighbour):
    sentry, _ = yard(scene)
    select(sentry)
    ops.add_patrol()
    sentry.encounter.patrol.path = None
    ops.simulate()
    with neighbour():
        at_its_post = time_seen()
        sentry.location.x += 4
        assert stale_bakes(bpy.context) and time_seen() != at_its_post

        scene.frame_set(5)

        assert not stale_bakes(bpy.context) and time_seen() == at_its_post


def test_it_follows_the_window_to_another_view_layer(scene):
    _, door = yard(scene)
    window, layers = bpy.context.window, (bpy.context.view_layer, scene.view_layers.new("Open"))
    scene.collection.children.link(doors := bpy.data.collections.new("Doors"))
    scene.collection.objects.unlink(door)
    doors.objects.link(door)
    layers[1].update()
    layers[1].layer_collection.children["Doors"].exclude = True
    ops.map_exposure()

    found = []
    for layer in layers * 2:
        window.view_layer = layer
        found.append((time_seen(), len(stale_bakes(bpy.context))))

    assert found[2:] == found[:2] and found[0][0] < found[1][0]
    assert [count for _, count in found] == [0, 1, 0, 1]


def test_its_own_reading_is_no_edit_in_a_window_that_shows_another_scene(scene):
    """Or each window would have the other read again, without end."""
    animate(yard(scene)[1], "location", {1: (0, 0, 1), 11: (0, 0, 5)})
    window, other = bpy.context.window, bpy.data.scenes.new("Other")
    cube("Crate", collection=other.collection)
    window.scene = other
    window.view_layer.update()

    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        live = settled()[0]
    other.view_layers[0].update()

    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        live_answers(bpy.context)
    assert live.exposure.result is not None and not scheduler.is_busy()


def test_keys_past_the_range_are_read_once_the_automatic_limit_needs_them(scene):
    _, door = yard(scene)
    animate(door, "location", {1: (0, 0, 1), 721: (0, 0, 5)}, "CONSTANT")

    found = settled()[0].exposure

    assert np.unique(found.result.exposure.share_seen[0]) == pytest.approx([0, 0.5, 1])
    door.name = "Gate"
    door.name = "Door"
    assert settled()[0].exposure is found
