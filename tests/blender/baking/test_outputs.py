"""The objects and events that a bake makes are its owner's alone."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from support.bakes import (
    MOVE,
    WATCH,
    bake_things,
    clear,
)
from support.scenes import (
    data_counts,
    delete,
    duplicate,
    empty,
    fcurves,
    link,
    position_at,
    select,
)

from encounter_kit.blender_addon.baking.bakes import Bake
from encounter_kit.blender_addon.baking.events import Event
from encounter_kit.blender_addon.baking.outputs import outputs_of


def test_outputs_are_reused_and_what_the_user_put_there_survives(scene):
    owner = empty("Owner")
    counts = data_counts()
    folder = bake_things(owner, 3)
    first, second, third = (outputs_of(owner, "MOVE")[f"thing {index}"] for index in range(3))
    kept, rescued = empty("Kept"), link("Rescued", None, (1, 0, 0), folder)
    kept.parent, rescued.parent = first, third
    delete(second)

    assert bake_things(owner, 2) == folder
    assert kept.parent == first and len(folder.objects) == 3
    np.testing.assert_allclose(position_at(rescued, 1), (3, 2, 2))
    clear(owner, MOVE)

    assert set(scene.objects) == {owner, kept, rescued}
    assert data_counts() == {**counts, "objects": 3}


def test_a_duplicate_of_an_owner_or_an_output_is_left_alone(scene):
    owner = empty("Owner")
    thing = bake_things(owner, 1).objects[0]
    own_thing, copy = duplicate(thing), duplicate(owner)

    bake_things(copy, 2)
    clear(copy, MOVE)
    assert set(scene.objects) == {owner, copy, thing, own_thing}
    clear(owner, MOVE)
    assert set(scene.objects) == {owner, copy, own_thing}
    assert own_thing.data is not None and fcurves(own_thing)


def test_events_replace_their_own_markers_alone(scene):
    guard = empty("Guard")
    scene.timeline_markers.new("Mine", frame=4)
    for frame in (4, 9):
        with Bake(bpy.context, WATCH, scene) as bake:
            bake.events.append(Event("spotted", frame, guard))

    assert {(m.name, m.frame) for m in scene.timeline_markers} == {
        ("Mine", 4),
        ("Guard spotted", 9),
    }
    scene.encounter.event_index = 0
    assert scene.frame_current == 9
    clear(scene, WATCH)
    assert [marker.name for marker in scene.timeline_markers] == ["Mine"]


def test_clearing_a_bake_leaves_the_events_of_another(scene):
    guard, thief = empty("Guard"), empty("Thief")
    with Bake(bpy.context, replace(WATCH, name="OTHER"), scene) as bake:
        bake.events.append(Event("caught", 7.25, guard, 9, thief))
    with Bake(bpy.context, WATCH, scene) as bake:
        bake.events.append(Event("spotted", 4, guard))

    clear(scene, WATCH)

    left = [(e.kind, e.frame, e.actor, e.end_frame, e.other) for e in scene.encounter.events]
    assert left == [("caught", 7.25, guard, 9, thief)]
    assert scene.timeline_markers.keys() == ["Guard caught"]


@pytest.mark.parametrize("copy_kind", ["LINK_COPY", "FULL_COPY", "EMPTY"])
def test_a_copied_scene_bakes_and_clears_without_touching_the_originals_outputs(scene, copy_kind):
    def bake_marker(owner):
        with Bake(bpy.context, WATCH, owner) as bake:
            return bake.outputs.object("marker", "Marker", None, owner.collection)

    users = scene.users
    marker = bake_marker(scene)
    assert scene.users == users
    bpy.ops.scene.new(type=copy_kind)
    copy = bpy.context.scene

    assert [bake_marker(copy)] == list(copy.objects) != [marker]
    clear(copy, WATCH)

    assert (list(copy.objects), list(scene.objects)) == ([], [marker])


def test_outputs_duplicated_with_their_owner_move_into_the_copys_collection():
    owner = empty("Owner")
    folder = bake_things(owner, 2)
    originals = set(folder.objects)
    select(*originals, owner)
    bpy.ops.object.duplicate()

    other = bake_things(bpy.context.view_layer.objects.active, 2)

    assert set(folder.objects) == originals
    assert len(other.objects) == 2 and not originals & set(other.objects)
    assert len(bpy.data.objects) == 6
