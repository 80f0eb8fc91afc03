"""Seeded obstacle courses, and bodies that try out what the navigation graph says of them."""

import numpy as np

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walkers import Walkers
from encounter_kit.core.navigation.links.off_mesh import DROP, SQUEEZE
from encounter_kit.core.simulation.player import Steered
from encounter_kit.core.simulation.roles import Player
from encounter_kit.core.simulation.scenario import Marker, Scenario
from encounter_kit.core.stealth.analysis import Analysis
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel
from support.levels import doorway, slab, stairs
from support.shapes import box, geometry, height_field, turned


def scenario_of(meshes, start=None, goal=None, links=(), frames=600, speed=3.0, **body):
    ends = {"start": start, "goal": goal}
    markers = {key: Marker(key, np.array(at, float)) for key, at in ends.items() if at is not None}
    level, player = AnimatedLevel(geometry(*meshes)), Player(Body(**body), speed=speed)
    return Scenario(
        level, player, (), (), links=tuple(links), time_limit=frames / 10, sample_rate=10, **markers
    )


def mission_of(scenario, stance="STANDING", margin=0.0, analysis=None):
    analysis = analysis or Analysis()
    rounds = finish(analysis.rounds(scenario))
    limit = finish(analysis.time_limit(rounds, 0.25, stance))
    return finish(analysis.router(rounds, 0.25, limit, stance, margin))


def route_of(scenario, analysis=None, crouched=False):
    return finish(mission_of(scenario, "CROUCHED" if crouched else "STANDING", 0, analysis).route())


def reach_of(scenario, analysis=None):
    return finish((analysis or Analysis()).reach_map(scenario, scenario.start, 0.25))


def bank(height, degrees, length=2.0, half_width=1.0):
    """A block whose side at x = 0 slopes."""
    mesh = box((0, -half_width, 0), (length, half_width, height))
    mesh[(mesh[..., 0] == 0) & (mesh[..., 2] == 0), 0] = -height / np.tan(np.radians(degrees))
    return mesh


def boards(start, end, width, gap, half_width=0.6, z=0.0):
    ends = np.arange(start, end, width + gap)
    return [box((x, -half_width, z - 0.05), (x + width, half_width, z)) for x in ends]


def obstacle_course(seed):
    """Convex solids that lie across each other at any angle, a clear start, and abilities."""
    random = np.random.default_rng(seed)
    between = random.uniform

    def placed(meshes):
        angle, at = between(0, 2 * np.pi), (between(-3, 6), between(-3.5, 3.5), 0)
        return [turned(mesh, angle) + at for mesh in meshes]

    trench = between(0.1, 3.5)
    meshes = [slab((-9, -4), (1, 4)), slab((1 + trench, -4), (8, 4))]
    if random.random() < 0.6:
        meshes += boards(1, 1 + trench, between(0.1, 0.3), between(0.01, 0.36))
    if random.random() < 0.5:
        meshes.append(slab((1, -4), (1 + trench, 4), -between(0.3, 3.5)))
    meshes += doorway(between(0.5, 1.1), between(-3, 3), between(-5, -2), between(0.05, 0.8), 4.5)
    count, rise, run = random.integers(3, 9), between(0.12, 0.33), between(0.25, 0.4)
    landing = box((count * run, -0.8, 0), (count * run + 1.5, 0.8, count * rise))
    meshes += placed([*stairs(0, -0.6, 0.6, count, rise, run), landing])
    for _ in range(2):
        meshes += placed([bank(between(0.2, 1.0), between(25, 85))])
        meshes += placed([box((0, 0, 0), (between(0.8, 2.5), between(0.8, 2.5), between(0.2, 2)))])
        meshes += placed([slab((0, 0), (between(1, 4), between(1, 4)), between(1.1, 2.8))])
    angle, shift = between(0, 2 * np.pi), (*between(-1, 1, 2), 0)
    body = {"jump_height": random.choice([0, 0.5, 1]), "max_drop": random.choice([0, 1, 3])}
    return [turned(mesh, angle) + shift for mesh in meshes], turned((-8, 0, 0), angle) + shift, body


def rough_hillside(seed):
    """Ground that is about as steep as a body can climb, and a start at its foot."""
    random = np.random.default_rng(seed)
    gradient, cells = random.uniform(0.85, 1.2), random.integers(7, 14)
    bumps = random.uniform(0.5, 2.5) / cells

    def height(x, _):
        return gradient * x.clip(-3.5, 3.5) + random.normal(0, bumps, x.shape) * (abs(x) < 3.5)

    mesh, angle = height_field(height, 5, cells), random.uniform(0, 6.28)
    return turned(mesh, angle), turned((-4.6, 0, -3.5 * gradient), angle)


def completes(scenario, route):
    """Whether the player gets to the route's end, by its keys alone and without a fall."""
    player, walk = Steered(scenario.ground(), route.path[0], 0.0, scenario.player.speed), route.walk
    off_mesh = route.off_mesh[
        route.off_mesh.kinds != SQUEEZE
    ]  # which is walked like any other stretch
    on_corners = (walk.points[:, None] == route.path).all(axis=2).any(axis=1)
    leaving = np.append(np.diff(walk.points, axis=0).any(axis=1), True)
    kept = (on_corners | (np.diff(walk.crouch, prepend=0) != 0)) & leaving
    points, stances = list(walk.points[kept]), list(walk.crouch[kept] > 0)
    crouched, link = stances[0], 0
    player.crouch, speed = float(crouched), scenario.player.gait(crouched=crouched).speed

    def steer_to(point):
        for _ in range(60 + int(np.linalg.norm(point - player.feet) * 300)):
            left = (point - player.feet)[:2]
            if np.linalg.norm(left) <= 2e-3:
                return abs(point[2] - player.feet[2]) < 0.7
            player.step(left * 60 / speed, crouched, 0.0)
        return False

    while points:
        point = points.pop(0)
        leaves = link < len(off_mesh) and np.allclose(point, off_mesh.paths[link, 0], atol=1e-6)
        if not steer_to(point):
            return False
        crouched = stances[-1 - len(points)]
        speed = scenario.player.gait(crouched=crouched).speed
        for _ in range(10 * (player.crouch != crouched)):
            player.step(np.zeros(2), crouched, 0.0)
        if leaves:
            player.step(
                off_mesh.velocities[link] / speed, crouched, 0.0, off_mesh.kinds[link] != DROP
            )
            while player.is_airborne:
                player.step(np.zeros(2), crouched, 0.0)
            on_path = (
                np.abs(np.array(points)[:, None] - off_mesh.paths[link]).max(axis=2) < 1e-6
            ).any(1)
            del points[: np.append(on_path[:-1], False).argmin() - 1 if on_path[0] else 0]
            link += 1
    return player.falls == 0 and abs(player.feet[2] - route.path[-1, 2]) < 0.36


def wander(scenario, starts, seed, steps, crouched=False):
    """The feet (steps, n, 3) of bodies that run and jump at random, and who is on the floor."""
    random, gait = np.random.default_rng(seed), scenario.player.gait(crouched=crouched)
    walkers, everyone = Walkers(scenario.ground(), starts), np.arange(len(starts))
    bearings, trail, standing = random.uniform(0, 2 * np.pi, len(starts)), [], []
    for _ in range(steps):
        turning = random.random(len(starts)) < 0.02
        bearings[turning] = random.uniform(0, 2 * np.pi, turning.sum())
        walkers.jump(everyone[random.random(len(starts)) < 0.03])
        moves = np.column_stack([np.cos(bearings), np.sin(bearings)]) * gait.speed / 60
        walkers.walk(everyone, moves, 0.0, gait.body.height)
        trail.append(walkers.feet.copy())
        standing.append(~walkers.airborne)
    return np.array(trail), np.array(standing)


def on_unreachable_floor(found, feet):
    """Those of `feet` (n, 3) that stand on a square which the reach map calls unreachable."""
    never = found.cells.centres[found.reach == 0]
    heights = {}
    for square, z in zip(np.floor(never[:, :2] / 0.25).tolist(), never[:, 2], strict=True):
        heights.setdefault(tuple(square), []).append(z)
    squares = map(tuple, np.floor(feet[:, :2] / 0.25).tolist())
    pairs = zip(squares, feet[:, 2], strict=True)
    return feet[[any(abs(z - h) < 0.15 for h in heights.get(square, ())) for square, z in pairs]]


def inside_solids(meshes, points):
    """Those of `points` (n, 3) that are over a centimetre inside one of the convex `meshes`."""
    inside = np.zeros(len(points), dtype=bool)
    for mesh in meshes:
        normals = np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0])
        normals /= np.linalg.norm(normals, axis=1)[:, None]
        inside |= (points @ normals.T - (normals * mesh[:, 0]).sum(axis=1) < -0.01).all(axis=1)
    return points[inside]
