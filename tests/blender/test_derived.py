"""What follows the scene: when it is read and computed, its draft, and being forgotten."""

import bpy
import pytest
from support.scenes import empty, reopen

from encounter_kit.blender_addon.live import scheduler
from encounter_kit.blender_addon.live.derived import Derived, Pace
from encounter_kit.core.errors import EncounterError


@pytest.fixture(autouse=True)
def one_step_a_slice(monkeypatch):
    monkeypatch.setattr(scheduler, "SLICE_SECONDS", 1e-9)


def read_x(context, _):
    if (x := context.scene.objects["Marker"].location.x) < 0:
        raise EncounterError("Too far left")
    return x


def slowly(value):
    yield from (0.3, 0.6)
    return value


def test_a_draft_is_refined_only_for_the_latest_inputs(tmp_path):
    marker, context = empty("Marker", (1, 0, 0)), bpy.context
    derived = Derived(read_x, lambda x: 10 * x, lambda x, draft: slowly(draft + x))
    assert derived.latest(context, marker).is_draft
    scheduler.run_slice()

    marker.location.x = 2
    assert derived(context, marker) == 20
    marker.location.y = 5
    found = derived.settled(context, marker)
    assert (found.result, found.is_draft, derived.computations) == (22, False, 2)

    marker = reopen(tmp_path)["Marker"]
    assert derived(context, marker) == 20


def test_bad_input_stops_the_refining_and_passes():
    marker, context = empty("Marker", (1, 0, 0)), bpy.context
    derived = Derived(read_x, lambda x: x, lambda x, _: slowly(x))
    derived(context, marker)

    marker.location.x = -1
    assert derived.settled(context, marker).problem == "Too far left"
    marker.location.x = 1

    assert derived.settled(context, marker).result == 1


@pytest.mark.parametrize(("pace", "gets_answers"), [(Pace.DRAFT, True), (Pace.AT_REST, False)])
def test_a_drag_gets_drafts_but_nothing_that_waits_for_rest(scene, pace, gets_answers):
    marker, derived = empty("Marker"), Derived(read_x, slowly, pace=pace)
    shown = set()
    for marker.location.x in range(12):
        shown.add(derived.latest(bpy.context, scene).result)
        scheduler.run_slice()

    assert (len(shown) > 2) == gets_answers
    derived.settled(bpy.context, scene)
    assert derived.settled(bpy.context, scene).result == 11


def test_a_slow_reading_starts_again_after_an_edit(scene):
    marker = empty("Marker", (1, 0, 0))
    derived = Derived(lambda *given: slowly(read_x(*given)), lambda x: x, pace=Pace.DRAFT)
    derived.latest(bpy.context, scene)
    scheduler.run_slice()

    marker.location.x = 2
    assert derived.settled(bpy.context, scene).result is None

    assert derived.settled(bpy.context, scene).result == 2 and derived.computations == 1


def test_a_problem_goes_as_soon_as_the_inputs_are_sound(scene):
    marker, derived = empty("Marker", (-1, 0, 0)), Derived(read_x, slowly, pace=Pace.DRAFT)
    assert derived.settled(bpy.context, scene).problem == "Too far left"

    marker.location.x = 1
    derived.latest(bpy.context, scene)
    scheduler.run_slice()

    found = derived.latest(bpy.context, scene)
    assert (found.problem, found.result) == (None, None)
