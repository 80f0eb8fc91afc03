"""Small encounters as plain arrays."""

import numpy as np

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.simulation.encounter import simulate, step_times
from encounter_kit.core.simulation.player import Steered
from encounter_kit.core.simulation.roles import Actor, Player
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel
from support.shapes import box, geometry, plane

FLOOR = plane((-12, -12), (12, 12))
EYE_HEIGHT = 1.6


def room(*meshes):
    return AnimatedLevel(geometry(FLOOR, *meshes))


def stairs(steps, rise=0.2, run=0.3, width=1.0):
    """Climbing along X from the origin, to a landing 2 m long."""
    end = steps * run + 2
    return np.concatenate(
        [box((i * run, -width, i * rise), (end, width, (i + 1) * rise)) for i in range(steps)]
    )


def walk(level, start, *legs, speed=3.0):
    """Each leg is a direction, seconds and optionally a crouch. Returns the player and its way."""
    player = Steered(Ground(level, Body()), np.array(start, dtype=float), 0.0, speed)
    way = [player.feet]
    for direction, seconds, *crouching in legs:
        for _ in range(round(seconds * 60)):
            player.step(np.array(direction, dtype=float), bool(crouching), len(way) / 60)
            way.append(player.feet)
    return player, np.array(way)


def actor(at=(0, 0, 0), facing=(1, 0, 0), sector=None, name="Guard", **roles):
    """`sector` is the arguments of its `Gazes`, and without it the actor is blind."""
    origins, forwards = np.array([at], dtype=float), np.array([facing], dtype=float)
    eyes = origins + np.array([0, 0, EYE_HEIGHT])
    gazes = None if sector is None else Gazes.of(eyes, forwards, **sector)
    return Actor(name, origins, forwards, gazes, **roles)


def play(level, actors, track, duration, crouch=None):
    """`track` is where the player stands, or a function from a time to that."""
    times = step_times(duration, len(actors))
    feet = np.array([track(time) if callable(track) else track for time in times], dtype=float)
    crouches = None if crouch is None else np.full(len(times), crouch)
    return finish(simulate(level, actors, Player(sight_height=1.2), feet, crouches))


def times_of(outcome, kind):
    return [event.time for event in outcome.events if event.kind == kind]
