"""Send to Godot."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Event, Scene
from mathutils import Color

from ...core.errors import EncounterError
from ...core.export.godot.level_scene import LevelScene, Motions
from ...core.export.godot.navigation import ChasersFloor
from ...core.export.godot.project import (
    CAST,
    FLOOR,
    LEVEL,
    ROUTE,
    SCENERY,
    choose_level,
    usual_names,
)
from ...core.export.godot.route import route_text
from ...core.export.godot.tscn import ADD_ON
from ...core.export.godot.users_scene import USUAL_SUN, Sun, users_scene
from ...core.export.motions import GLTF
from ...core.missions.rules import Objective
from ...core.simulation.scenario import Marker
from ...core.work import Work, part
from ..context import Context
from ..live.answers import analysis
from ..live.judging import read_rounds
from ..reading.scenario import goal_of, stops_of
from ..scene.objects import alive, is_output
from ..scene.roles import the_player
from ..scene.settings import settings
from ..scene.units import Clock, metres
from ..ui.operators import Status
from ..ui.saving import BrowsingOperator, sender_of
from ..ui.translation import layout_of
from .godot_models import read_models
from .godot_shots import read_shots
from .ids import remember_ids
from .model import require_exporter
from .rules import Rules, read_rules

ADD_ON_SOURCE = Path(__file__).parents[2] / "runtime" / "godot" / ADD_ON


class ENCOUNTER_OT_send_to_godot(BrowsingOperator):
    """Write the encounter into a Godot project as a scene to play. Changes made there are kept"""

    bl_idname = "encounter.send_to_godot"
    bl_label = "Send to Godot"

    directory: StringProperty(
        name="Project",
        description="The folder that holds project.godot; the one last sent to if left out",
        subtype="DIR_PATH",
        options={"SKIP_SAVE"},
    )
    name: StringProperty(
        name="Scene",
        description="The scene to write, without .tscn; the one last sent if left out",
        options={"SKIP_SAVE"},
    )
    filter_folder: BoolProperty(
        description="The browser lists only folders", default=True, options={"HIDDEN"}
    )

    def invoke(self, context: Context, event: Event) -> Status:
        stored = settings(context.scene)
        if self.directory or stored.godot_project:
            return self.launch(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        name = settings(context.scene).godot_name or usual_name(context.scene)
        layout_of(self).prop(self, "name", placeholder=name)

    def work(self, context: Context) -> Work[str | None]:
        scene, stored = context.scene, settings(context.scene)
        directory = self.directory or stored.godot_project
        sender = replace(sender_of(scene), id=stored.sender_id or uuid.uuid4().hex)
        project, warnings = choose_level(
            _folder(directory), sender, given=self.name, remembered=stored.godot_name
        )
        require_exporter(context)
        rules = yield from part(read_rules(context, GLTF), 0.0, 0.3)
        if rules.cast is None:
            raise EncounterError(rules.problem)
        record: Any = rules.record
        if not record["blockers"]:
            raise EncounterError("There is no level to send: add a mesh to walk on")
        models = yield from part(read_models(context, rules), 0.3, 0.45)
        shots = yield from part(read_shots(context, rules), 0.45, 0.5)
        scenario, objectives = rules.cast.scenario, _objectives(context, rules)
        generated = {SCENERY: models.scenery, CAST: models.cast}
        floor = ChasersFloor(scenario)
        decks = {one["name"]: one["id"] for one in record["blockers"]}
        if (cells := (yield from part(floor.text(decks), 0.5, 0.6))) is not None:
            generated[FLOOR] = cells
        places = [Marker(one.name, one.feet) for one in objectives.values()]
        places += filter(None, [scenario.start])
        warnings += models.warnings + (yield from part(floor.jump_warnings(places), 0.6, 0.65))
        try:
            if (route := (yield from part(_route(context), 0.65, 0.85))) is not None:
                generated[ROUTE] = route
        except EncounterError as error:
            warnings.append(f"The bot has no route. {error}")
        warnings += [*shots.warnings, *_cut_short(rules)]
        level = LevelScene(
            project, record, scenario, models.parts, Motions(models.loops, shots.flights)
        )
        ids = {
            obj.name_full: rules.ids[obj]
            for obj in sorted(models.objects, key=rules.ids.__getitem__)
        }
        add_on = _add_on_files()
        text = yield from part(level.text(ids, objectives, add_on, generated), 0.85, 1.0)
        in_first_person = stored.playtest_view == "FIRST_PERSON"
        warnings += project.send(
            add_on,
            {LEVEL: text} | generated,
            users_scene(project, record["player"], _sun(scene), first_person=in_first_person),
            level.names,
            Clock.of(scene).fps,
            level.body_count,
        )
        remember_ids(rules.ids, (obj for obj in rules.objects if not is_output(obj)))
        stored.godot_project, stored.godot_name = directory, project.name
        stored.sender_id = sender.id
        for warning in warnings:
            self.warn(warning)
        return f"Sent to Godot: open {project.scene_path.name} there, and press F6"


def usual_name(scene: Scene) -> str:
    return next(usual_names(sender_of(scene)))


def _folder(directory: str) -> Path:
    if not directory:
        raise EncounterError(
            "There is no Godot project: choose the folder that holds project.godot"
        )
    if directory.startswith("//") and not bpy.data.filepath:
        raise EncounterError("A // path needs a saved .blend: save it, or give a full path")
    return Path(bpy.path.abspath(directory))


def _objectives(context: Context, rules: Rules) -> dict[str, Objective]:
    """By id. As in a playtest, there is no mission without a goal."""
    assert rules.cast is not None
    scene, mission = context.scene, rules.cast.scenario.mission
    markers = [*stops_of(scene), goal] if (goal := goal_of(scene)) else []
    found = filter(None, (*mission.stops, mission.goal))
    return {rules.ids[marker]: one for marker, one in zip(markers, found, strict=True)}


def _cut_short(rules: Rules) -> Iterator[str]:
    assert rules.cycles is not None
    if names := sorted(obj.name for obj in rules.cycles.cut_short()):
        yield (
            f"'{names[0]}' stops after {rules.cycles.span:.3g} s in Godot, before its motion"
            " repeats: shorten its cycle, or lengthen the frame range"
        )


def _route(context: Context) -> Work[bytes | None]:
    """What Find Route gives from where the player starts, if there is a goal."""
    scene, stored = context.scene, settings(context.scene)
    start = the_player(scene) or alive(stored.route_start, scene)
    if start is None or (goal := alive(stored.route_goal, scene)) is None:
        return None
    rounds, limit = yield from read_rounds(context, {"start": start, "goal": goal})
    options = metres(stored, "cell_size", scene), limit, stored.route_stance, stored.route_margin
    mission = yield from analysis().router(rounds, *options)
    return route_text((yield from mission.route()))


def _add_on_files() -> dict[str, bytes]:
    files = sorted(path for path in ADD_ON_SOURCE.rglob("*") if path.is_file())
    return {path.relative_to(ADD_ON_SOURCE).as_posix(): path.read_bytes() for path in files}


def _sun(scene: Scene) -> Sun:
    light: Any
    for light in scene.objects:
        if light.type == "LIGHT" and light.data.type == "SUN" and not light.hide_render:
            color = Color(light.data.color).from_scene_linear_to_srgb()
            return Sun(GLTF.direction(light.matrix_world.col[2].xyz), tuple(color[:]))
    return USUAL_SUN
