"""Being out of date passes down the chain of bakes, and Update All redoes them in order."""

import bpy
import pytest
from support.levels_scenes import the_room
from support.missiles_scenes import add_spiral
from support.scenes import cube, data_counts, delete, position_at, select

from encounter_kit.blender_addon.baking.freshness import Freshness, all_bakes
from encounter_kit.blender_addon.live.staleness import stale_bakes

ops = bpy.ops.encounter


def stale():
    bpy.context.view_layer.update()
    bakes, freshness = all_bakes(bpy.context.scene), Freshness(bpy.context)
    found = sorted(bake[0].name for bake in bakes if freshness.is_out_of_date(bake))
    assert found == sorted(key[0] for key in stale_bakes(bpy.context))
    return found


def add_volley(name, target, hit_frame):
    obj, _ = add_spiral((0, 20, 5), target, hit_frame=hit_frame)
    obj.name = name
    ops.bake_flight()
    return obj.encounter.spiral


@pytest.fixture
def chain():
    """A missile intercepts one that flies at the guard. Each was baked before what it reads."""
    walker = the_room(200)
    first = add_volley("Z", walker, 97)
    add_volley("A", first.output.objects[0], 60)
    ops.bake_sightings(), ops.map_exposure(), ops.find_route(), ops.simulate()
    ops.update_all()
    assert stale() == []
    return walker


@pytest.mark.once
def test_a_change_to_a_patrol_outdates_all_that_follows_from_it(chain, capfd):
    chain.encounter.patrol.speed = 0.75
    assert stale() == ["EXPOSURE", "FLIGHT", "FLIGHT", "ROUTE", "SIGHTINGS", "SIMULATION"]

    ops.update_all()

    assert stale() == []
    hunter, prey = (bpy.data.objects[name].encounter.spiral.output.objects[0] for name in "AZ")
    assert position_at(prey, 97) == pytest.approx((-2, -1, 0.9), abs=1e-3)  # 4 s at 0.75 m/s
    assert position_at(hunter, 60) == pytest.approx(position_at(prey, 60), abs=1e-3)
    capfd.readouterr()
    ops.update_all()
    assert "Everything is up to date" in capfd.readouterr().out


@pytest.mark.once
def test_only_what_needs_it_is_baked_again(chain, scene, capfd):
    scene.encounter.route_margin = 0.25
    capfd.readouterr()
    ops.update_all()
    assert "Updated: Route\n" in capfd.readouterr().out


def test_it_is_one_undo_step(chain):
    chain.encounter.patrol.speed = 0.75
    before = stale(), data_counts()
    bpy.ops.ed.undo_push()
    ops.update_all("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert (stale(), data_counts()) == before


@pytest.mark.once
def test_a_bake_that_cannot_be_redone_is_named_and_the_rest_go_on(chain, capfd):
    delete(bpy.data.objects["Prize"])
    ops.update_all()
    assert "Route is still out of date. The route has lost its" in capfd.readouterr().out
    assert stale() == ["ROUTE"]


def test_overlap_follows_the_roll_that_it_measured(scene):
    select(cube("Ground", (0, 0, -0.5), (40, 40, 1)))
    ops.tag_floor(surface="stone", drag=1.0)
    select(ball := cube("Ball", (0, 0, 0.5)))
    ops.add_footprint()
    ball.encounter.footprint.velocity = (1, 0, 0)
    ops.bake_overlap(), ops.bake_roll(), ops.update_all()
    ball.encounter.footprint.velocity = (2, 0, 0)
    assert stale() == ["OVERLAP", "ROLL"]
    ops.update_all()
    assert stale() == []
    assert position_at(ball, 250)[0] == pytest.approx(2, abs=0.1)  # speed over drag


@pytest.mark.once
def test_sightings_say_what_is_missing_once_the_last_guard_is_deleted(chain, capfd):
    delete(chain)
    ops.update_all()
    assert "Sightings is still out of date. Add a sector" in capfd.readouterr().out
