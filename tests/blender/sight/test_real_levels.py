import bpy
import numpy as np
import pytest
from support.scenes import import_level
from support.sight_levels import distance_to_edges
from support.sight_oracle import bvh_blocked, bvh_of
from support.sight_scenes import guards_in_dungeon, kenney_arena, triangles_by_blender

from encounter_kit.blender_addon.reading.level import level_reader, read_level
from encounter_kit.blender_addon.sight import watching
from encounter_kit.blender_addon.sight.gizmos import OVERLAYS
from encounter_kit.blender_addon.viewport.overlays import drawings

LEVELS = {
    "dungeon": lambda levels: import_level(levels / "recast" / "dungeon.obj"),
    "godot": lambda levels: import_level(levels / "godot" / "level_mesh.obj"),
    "kenney": kenney_arena,
}


@pytest.mark.parametrize("name", LEVELS)
@pytest.mark.once
def test_100000_sight_lines_agree_with_bvhtree_but_within_a_tenth_of_a_millimetre_of_an_edge(
    levels, name
):
    LEVELS[name](levels)
    triangles, level = triangles_by_blender(), read_level(bpy.context)
    random = np.random.default_rng(0)
    # Points near the level's surfaces, so that the lines do not just cross the void round it.
    spread = np.ptp(triangles.reshape(-1, 3), axis=0).max() / 20
    origins = random.choice(triangles.mean(axis=1), 100_000) + random.normal(
        0, spread / 3, (100_000, 3)
    )
    origins[50_000:] = origins[:10].repeat(5_000, axis=0)
    ends = origins + random.normal(0, spread * 3, origins.shape) * (1, 1, 0.2)

    from_many = level.sight_blocked(origins[:50_000], ends[:50_000])
    from_one = map(level.sight_blocked, origins[:10], np.split(ends[50_000:], 10))
    blocked = np.concatenate([from_many, *from_one])
    assert 0.1 < blocked.mean() < 0.9
    differing = np.flatnonzero(blocked != bvh_blocked(bvh_of(triangles), origins, ends))
    assert len(differing) < 30
    for ray in differing:
        assert distance_to_edges(triangles, origins[ray], ends[ray]) < 1e-4


def test_dragging_one_of_20_guards_reads_no_mesh_and_recomputes_one_sector(levels, monkeypatch):
    def shown():
        drawings(bpy.context)
        return [OVERLAYS[0].drawing(bpy.context, guard) for guard in guards]

    guards = guards_in_dungeon(levels, 20)
    before = shown()
    level, meshes = read_level(bpy.context), level_reader(bpy.context).meshes_read
    verdicts, computed, real = watching.verdict.computations, [], watching.floor_view
    monkeypatch.setattr(watching, "floor_view", lambda *given: computed.append(1) or real(*given))

    assert shown() == before
    assert not computed
    guards[7].location.x += 0.1
    after = shown()
    assert (len(computed), watching.verdict.computations - verdicts) == (1, 1)
    assert sum(drawing in before for drawing in after) == 19
    assert level_reader(bpy.context).meshes_read == meshes
    assert read_level(bpy.context) is level
