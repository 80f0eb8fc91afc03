"""Limits are checked before the work starts, and large scenes cost in proportion to their size."""

import re

import bpy
import pytest
from support.missiles_scenes import add_spiral, bake
from support.scenes import cube, empty, plane, select

from encounter_kit.core.missiles import flights


def numbers_in(refusal):
    return [int(text.replace(",", "")) for text in re.findall(r"\d[\d,]*", str(refusal.value))]


@pytest.mark.parametrize(
    "settings",
    [
        {"turns": 100},
        {"turns": 100, "timing": "SPEED", "speed": 200, "stagger": 0, "turns_variation": 0.3},
        {"turns": 12, "use_trails": True, "trail_length": 0.6},
    ],
)
def test_a_volley_of_too_many_keys_is_refused_after_a_few_missiles(settings, monkeypatch):
    flown, flight = [], flights.Flight
    monkeypatch.setattr(flights, "Flight", lambda *fields: flown.append(1) or flight(*fields))
    obj, _ = add_spiral(count=2000, **settings)
    with pytest.raises(RuntimeError, match="over the limit") as refusal:
        bake(obj)
    count, each, total, limit = numbers_in(refusal)
    assert count == 2000 and count * each == total > limit
    assert 0 < len(flown) <= 20


def test_the_numbers_in_a_refused_route_pass_the_limit_that_it_names(scene):
    plane(size=(100, 100))
    scene.render.fps, scene.frame_end = 3, 300
    empty("Start", (-2, 0, 0)), empty("Goal", (2, 0, 0))
    select(empty("Guard", (0, 20, 0)))
    bpy.ops.encounter.add_sector()
    with pytest.raises(RuntimeError, match="for a route") as refusal:
        bpy.ops.encounter.find_route(start="Start", goal="Goal")
    cells, steps, total, limit = numbers_in(refusal)
    assert cells <= 400 * 400 and cells * steps == total > limit == 250_000_000


@pytest.mark.parametrize("role", ["patrol", "sector", "turret", "chaser", "footprint"])
def test_giving_a_role_evaluates_the_scene_no_more_often_for_more_objects(role):
    def evaluations(count):
        select(*(cube("Guard", (x, 0, 1)) for x in range(count)))
        bpy.context.view_layer.update()
        seen = []
        bpy.app.handlers.depsgraph_update_post.append(lambda *_: seen.append(1))
        try:
            getattr(bpy.ops.encounter, f"add_{role}")()
        finally:
            bpy.app.handlers.depsgraph_update_post.pop()
        return len(seen)

    assert evaluations(10) >= evaluations(40)
