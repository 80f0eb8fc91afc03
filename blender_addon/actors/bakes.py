"""Writes a simulation, and a kept run of the player."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
from bpy.types import ID, Object, Scene

from ...core.movement.timestep import STEPS_PER_SECOND
from ...core.numerics.arrays import Floats
from ...core.numerics.tolerances import SAME_TIME
from ...core.simulation.encounter import Encounter, simulate
from ...core.simulation.events import Outcome, Shot, Tally
from ...core.work import Work, part
from ..animation.keys import Keys, motion_keys, property_keys
from ..baking.bakes import Bake, BakeKind
from ..baking.events import Event
from ..baking.fingerprints import LEVEL, AnyOrder, Fields
from ..context import Context
from ..live.answers import analysis
from ..reading.cast import Cast, read_cast
from ..reading.dragged import drag_of
from ..reading.guards import STATE, SUSPICION
from ..reading.links import link_inputs
from ..reading.missions import doors_of, mission_inputs
from ..reading.motion import require_few_enough
from ..reading.roles import ACTOR_ROLES, SIMULATION_NAME, path_of
from ..reading.scenario import cast_of, goal_of, other_target, reacts, stops_of
from ..scene import notices
from ..scene.roles import role_of, the_player
from ..scene.settings import peek, settings
from ..scene.units import Clock, player_body
from .bullets import write_bullets
from .deeds import deed_events, ending_of, fitting_keys
from .gaits.baking import plan_gaits, write_gaits
from .gaits.exporting import clips_of
from .gaits.planning import Gait, gait_inputs
from .posts import keep_drag, misplaced_patrols

NO_PLAYER = "There is no player: choose one at the top of the tab, or click Add Player"


def _inputs(context: Context, scene: Scene) -> Iterator[object]:
    yield from (Clock.of(scene), LEVEL, player_body(scene), link_inputs(scene))
    yield Fields(settings(scene), ("player", "sight_height"))
    yield AnyOrder([_actor_inputs(context, obj) for obj in cast_of(scene) if reacts(obj, scene)])
    slides = ((door, role_of(door, "door").slide) for door in doors_of(scene))
    yield AnyOrder([*mission_inputs(scene), *slides])
    if goal := the_player(scene) and goal_of(scene):
        yield goal, stops_of(scene), Fields(settings(scene), ("route_order", "lose_on"))


def _actor_inputs(context: Context, obj: Object) -> list[object]:
    drag = drag_of(obj, context.evaluated_depsgraph_get())
    roles = [role_of(obj, role) for role in ("sector", *ACTOR_ROLES)]
    return [obj, roles, *gait_inputs(obj), drag and (drag.shift, drag.turn)]


def _cleared(owner: ID) -> None:
    if isinstance(owner, Scene) and peek(owner) is not None:
        settings(owner).property_unset("tally")
    write_gaits(owner.objects if isinstance(owner, Scene) else [owner], {})


SIMULATION = BakeKind(
    SIMULATION_NAME,
    "Simulation",
    "encounter.simulate",
    _inputs,
    roles=(*ACTOR_ROLES, "gait", "door", "key"),
    scene_wide=True,
    cleared=_cleared,
    export_clips=clips_of,
)
PLAYTEST = BakeKind(
    "PLAYTEST",
    "Kept Run",
    "encounter.playtest",
    lambda context, scene: (),
    scene_wide=True,
    by_hand=True,
)


def bake_simulation(context: Context, scene: Scene) -> Work[str]:
    require_few_enough(Clock.of(scene).frames)
    cast = yield from part(read_cast(context, {"goal": goal_of(scene)}), 0.0, 0.3)
    scenario, astray = cast.scenario, misplaced_patrols(cast)
    has_targets = any(actor.target for actor in scenario.actors)
    if cast.feet is None and not has_targets:
        outcome = (yield from part(analysis().rounds(scenario), 0.3, 1.0)).outcome(
            cast.clock.duration
        )
    elif cast.feet is None:
        encounter = Encounter(scenario.ground(), scenario.actors, scenario.player)
        outcome = yield from part(encounter.play_out(None, cast.crouch), 0.3, 1.0)
    else:
        parts = scenario.level, scenario.actors, scenario.player
        run = simulate(*parts, cast.feet, cast.crouch, scenario.links, scenario.mission, cast.hands)
        outcome = yield from part(run, 0.3, 1.0)
    keys = actor_keys(cast, outcome, cast.clock)
    gaits = yield from part(actor_gaits(context, cast, keys, cast.clock), 1.0, 1.0)
    write_simulation(context, cast, outcome, keys, gaits)
    for note in (*astray, *outcome.notes):
        notices.tell(note)
    if cast.feet is None and has_targets:
        return "There is no player, so the guards went only after their own targets"
    if cast.feet is None:
        return "There is no player, so the patrols only walked their rounds"
    return ". ".join(filter(None, (ending_of(cast, outcome), summary(outcome.tally))))


def actor_keys(cast: Cast, outcome: Outcome, clock: Clock) -> dict[int, list[Keys]]:
    """The keys of each actor that has a role, by its index in the cast."""
    frames, keys = clock.frames, {}
    times = clock.seconds(frames)

    def held(matrices: Floats) -> Floats:
        rows = np.arange(len(frames) if len(matrices) > 1 else 1)
        return matrices.take(rows, axis=0, mode="clip")

    def carried(index: int, matrices: Floats) -> Floats:
        pivots = held(cast.members[index].on_frames)[:, :3, 3]
        return outcome.carried(index, pivots, held(matrices), times)

    for index, (member, actor) in enumerate(zip(cast.members, cast.scenario.actors, strict=True)):
        if actor.has_role:
            parents = held(member.parents)
            if member.parent_carrier is not None:
                parents = carried(member.parent_carrier, parents)
            world = carried(index, member.on_frames)
            keys[index] = [one.thinned() for one in motion_keys(member.obj, frames, world, parents)]
            if actor.senses.has_meter:
                keys[index] += _meter_keys(outcome, index, frames, times)
    return keys


def actor_gaits(
    context: Context, cast: Cast, keys: dict[int, list[Keys]], clock: Clock
) -> Work[dict[Object, Gait]]:
    return plan_gaits(context, clock, {cast.members[index].obj: keys[index] for index in keys})


def _meter_keys(outcome: Outcome, actor: int, frames: Floats, times: Floats) -> list[Keys]:
    places = times * STEPS_PER_SECOND
    suspicion = np.interp(places, np.arange(len(outcome.states)), outcome.suspicion[:, actor])
    states = outcome.states[:, actor].take((places + SAME_TIME).astype(np.intp), mode="clip")
    return [
        property_keys(SUSPICION, frames, suspicion).thinned(),
        property_keys(STATE, frames, states, "CONSTANT").thinned(),
    ]


def write_simulation(
    context: Context,
    cast: Cast,
    outcome: Outcome,
    keys: dict[int, list[Keys]],
    gaits: dict[Object, Gait],
) -> None:
    scene = context.scene
    clock, player = Clock.of(scene), the_player(scene)
    objects = [member.obj for member in cast.members]
    targets = [other_target(obj, scene) or player for obj in objects]
    shots: dict[Object, list[Shot]] = {
        obj: [] for obj, actor in zip(objects, cast.scenario.actors, strict=True) if actor.turret
    }
    for shot in outcome.shots:
        shots[objects[shot.actor]].append(shot)

    with Bake(context, SIMULATION, scene, finish=lambda: write_gaits(scene.objects, gaits)) as bake:
        for index, channels in keys.items():
            bake.key(objects[index], channels)
        for rig, gait in gaits.items():
            bake.key(rig, gait.keys)
        for obj, channel in fitting_keys(cast, outcome, clock):
            bake.key(obj, [channel])
        collections = write_bullets(bake, scene, shots)
        frames = np.minimum(clock.frames_at([event.time for event in outcome.events]), clock.last)
        bake.events += [
            Event(event.kind.lower(), frame, objects[event.actor], other=targets[event.actor])
            for event, frame in zip(outcome.events, frames.tolist(), strict=True)
        ]
        bake.events += deed_events(scene, outcome.deeds)
        for member in cast.members:
            if member.drag is not None and path_of(member.obj, scene) is None:
                keep_drag(scene, SIMULATION, member.obj, member.drag)
    for turret, collection in collections.items():
        settings(turret).turret.output = collection
    for name, value in asdict(outcome.tally).items():
        setattr(settings(scene).tally, name, -1.0 if value is None else value)


def stored_tally(scene: Scene) -> Tally:
    stored = settings(scene).tally
    first = stored.first_sighting if stored.first_sighting >= 0 else None
    counts = stored.shots, stored.hits, stored.catches, stored.suspicions, stored.alerts
    return Tally(first, stored.time_seen, *counts)


def tally_rows(tally: Tally) -> list[tuple[str, str]]:
    first = tally.first_sighting
    return [
        ("Spotted", "never" if first is None else f"after {first:.1f} s"),
        ("Seen", f"for {tally.time_seen:.1f} s"),
        ("Hit", f"by {tally.hits} of {tally.shots}"),
        ("Caught", _how_often(tally.catches)),
        *[("Suspected", _how_often(tally.suspicions))] * bool(tally.suspicions),
        *[("Alerted", _how_often(tally.alerts))] * bool(tally.alerts),
    ]


def _how_often(count: int) -> str:
    return {0: "never", 1: "once"}.get(count, f"{count} times")


def summary(tally: Tally) -> str:
    if tally.first_sighting is None and not tally.catches:
        return "Never spotted" + f", but suspected {_how_often(tally.suspicions)}" * bool(
            tally.suspicions
        )
    told = {"Hit": tally.shots, "Caught": tally.catches, "Suspected": False, "Alerted": False}
    rows = (f"{label} {value}" for label, value in tally_rows(tally) if told.get(label, True))
    return ", ".join(rows).capitalize()
