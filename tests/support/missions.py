"""Seeded missions, a player who follows a route by its keys, and a search by brute force."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from encounter_kit.core.navigation.links.off_mesh import DROP, SQUEEZE
from encounter_kit.core.perception.senses import Senses
from encounter_kit.core.simulation.live import LiveRun
from encounter_kit.core.simulation.player import Hands
from encounter_kit.core.simulation.roles import Chaser, Patrol, Player
from encounter_kit.core.simulation.scenario import Marker, Poses, Scenario
from encounter_kit.core.world.geometry import Geometry, Piece, Surface
from encounter_kit.core.world.level import AnimatedLevel
from support.levels import slab, wall
from support.shapes import box, plane, turned
from support.simulation import actor

SURFACES = Surface("Gravel", noise=2.0), Surface("Grass", concealment=0.6)


def guard(at, facing=(1, 0, 0), name="Guard", hearing=0.0, radius=10.0, degrees=120, **roles):
    """With a meter, and a body 0.6 m wide."""
    sector = {"radius": radius, "angle": np.radians(degrees)}
    senses = Senses(notice_time=1.0, hearing_radius=hearing)
    return actor(at, facing, sector, name, senses=senses, body_radius=0.3, body_height=1.8, **roles)


def scenario_with(meshes, guards, places, frames=240, fps=24.0, patches=()):
    """`places` are the start, any stops and the goal. `patches` take SURFACES in turn."""
    pieces = [Piece(mesh, np.eye(4)) for mesh in meshes]
    pieces += [Piece(mesh, np.eye(4), surfaces=n % 2) for n, mesh in enumerate(patches)]
    poses = [np.eye(4)[None].copy() for _ in guards]
    for pose, one in zip(poses, guards, strict=True):
        pose[0, :3, 3] = one.origins[0]
    # An actor's own animation is on steps, and its poses on frames.
    steps = np.rint(np.arange(frames + 5 * fps) * 60 / fps).astype(int)
    gazes = [one.gazes[steps.clip(max=len(one.gazes) - 1)[: len(one.gazes)]] for one in guards]
    start, *stops, goal = (
        Marker(f"Place {n}", np.array([*at, 0.0][:3], float)) for n, at in enumerate(places)
    )
    return Scenario(
        AnimatedLevel(Geometry.of(pieces, ("Level",), SURFACES)),
        Player(),
        tuple(guards),
        tuple(map(Poses, poses, gazes)),
        start=start,
        goal=goal,
        stops=tuple(stops),
        time_limit=frames / fps,
        sample_rate=fps,
    )


def looking(one, watching):
    """`one` with its sector switched off but on the frames `watching`, at 24 fps."""
    gazes = one.gazes[np.zeros(len(watching), dtype=int)]
    gazes = replace(gazes, radius=gazes.radius * watching)
    return replace(one, gazes=gazes[np.rint(np.arange(len(watching) * 2.5 - 2) / 2.5).astype(int)])


def seeded_yard(seed):
    """16 × 10 m of walls, low cover, a low roof, gravel and grass, with three guards and a stop."""
    random = np.random.default_rng(seed)
    meshes = [
        slab((-8, -5), (8, 5)),
        wall((-6.6, -5), (-6.5, -2.5)),
        wall((-8, -2.6), (-7.5, -2.5)),
    ]

    def anywhere(mesh):
        return turned(mesh, random.uniform(0, 3)) + np.append(random.uniform((-4, -3), (4, 2)), 0)

    meshes += [anywhere(box((-1.5, 0, 0), (1.5, 0.1, height))) for height in (2.4, 2.4, 1.3, 1.3)]
    meshes.append(anywhere(slab((-1, -1), (1, 1), 1.4)))
    corners = random.uniform((-6, -5), (3, 2), (2, 2))
    patches = [plane(low, low + 3, 0.001 * (n + 1)) for n, low in enumerate(corners)]
    guards = []
    for number in range(2):
        path = np.pad(random.uniform((-3, -4), (7, 4), (3, 2)), ((0, 0), (0, 1)))
        patrol = Patrol(path, speed=random.uniform(1, 2), loop=bool(number), pause=1)
        chaser = Chaser(detect_radius=0.8, stop_distance=0.5) if number else None
        sight = {"radius": random.uniform(4, 6), "degrees": random.uniform(60, 110)}
        guards.append(guard(path[0], hearing=1.6, patrol=patrol, chaser=chaser, **sight))
    sweep = Patrol(sweep_angle=2.5, sweep_period=random.uniform(4, 8))
    guards.append(guard((0, 4.6, 0), (0, -1, 0), radius=8, degrees=40, patrol=sweep))
    places = (-7.3, -4), (random.uniform(-6, 6), 4 - 8.6 * (seed % 2)), (7.4, random.uniform(-4, 4))
    fps = (24.0, 25.0, 30.0)[seed % 3]
    return scenario_with(meshes, guards, places, int(22 * fps), fps, patches)


def played(scenario, route):
    """The run of a player who follows `route` by a direction, the crouch key and the jump key."""
    walk, player, pace = route.walk, scenario.player, scenario.sample_rate / 60
    start = walk.points[0], np.eye(3)[0], player.speed
    run = LiveRun(scenario.ground(), scenario.actors, player, *start, mission=scenario.mission)
    off_mesh = route.off_mesh[route.off_mesh.kinds != SQUEEZE]
    take_offs = [np.abs(walk.points - path[0]).max(axis=1).argmin() for path in off_mesh.paths]
    link, body = 0, run.player
    for step in range(1, int(walk.times[-1] / pace) + 1):
        now = step * pace
        crouching = bool(walk.crouch[min(walk.times.searchsorted(now), len(walk.times) - 1)])
        speed = player.speed * (1 - body.crouch / 2) / (1 + body._drag(0.0))
        way, jumping = (walk.at(now) - body.feet)[:2] * 60 / speed, False
        is_due = link < len(off_mesh) and now - pace >= walk.times[take_offs[link]] - pace / 2
        if is_due and not body.is_airborne:
            way, jumping, link = (
                off_mesh.velocities[link] / speed,
                off_mesh.kinds[link] != DROP,
                link + 1,
            )
        run.step(way, crouching, jumping, Hands(bool(route.using_at(now))))
    return run


def brute_force(moves, unsafe, places, margin, ticks=1, limit=None):
    """The nodes that are on some way to the goal, found tick by tick.

    `moves` are sources, targets and whole ticks, of which a frame has `ticks`. `unsafe` is (frames,
    nodes), and `places` are the nodes of the start, of each stop and of the goal. A walk ends
    within `limit` frames.
    """
    frames, count = unsafe[:limit].shape
    wide = np.array(
        [unsafe[max(f - margin, 0) : f + margin + 1].any(axis=0) for f in range(frames)]
    )
    moments = np.arange((frames - 1) * ticks + 1)
    safe = ~(wide[moments // ticks] | wide[-(-moments // ticks)])

    def spread(safe, sources, targets, durations, places, at_any_time):
        unsafe_before = np.vstack([np.zeros(count), np.cumsum(~safe, axis=0)])
        reached = np.zeros((len(safe), len(places) - 1, count), dtype=bool)
        for now in range(len(safe)):
            here, then = reached[now], (now - durations).clip(0)
            here |= reached[max(now - 1, 0)]
            here[0, places[0]] |= at_any_time or now == 0
            clear = now >= durations
            for ends in (sources, targets):
                clear &= unsafe_before[now + 1, ends] == unsafe_before[then, ends]
            for leg in range(len(here)):
                here[leg, targets[clear & reached[then, leg, sources]]] = True
                if leg:
                    here[leg, places[leg]] |= here[leg - 1, places[leg]]
                here[leg] &= safe[now]
        return reached

    sources, targets, durations = moves
    out = spread(safe, sources, targets, durations, places, False)
    if not out[:, -1, places[-1]].any():
        return np.zeros(count, dtype=bool)
    back = spread(safe[::-1], targets, sources, durations, places[::-1], True)
    return (out & back[::-1, ::-1]).any(axis=(0, 1))


def brute_margin(moves, unsafe, places, most, ticks=1, limit=None):
    """The largest margin up to `most` that leaves a way; -1 if there is none."""
    margins = range(most + 1)
    return (
        bisect_left(
            margins,
            True,
            key=lambda m: not brute_force(moves, unsafe, places, m, ticks, limit).any(),
        )
        - 1
    )
