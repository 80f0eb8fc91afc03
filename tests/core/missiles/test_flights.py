import numpy as np
import pytest
from support.missiles import between, distances_to, flights_of, speeds_of, spiral_along_y
from support.shapes import box, geometry, plane

from encounter_kit.core import EncounterError
from encounter_kit.core.missiles.avoidance.walls import first_strikes, stopped
from encounter_kit.core.missiles.effects.trails import Trail
from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.missiles.paths.volley import Course, Timing, Variation, Volley
from encounter_kit.core.numerics.rotations import rotations_of
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel

STRAIGHT = Spiral(radius=0)


def axes_of(flight):
    """The missile's right, nose and top at each key."""
    return rotations_of(flight.quaternions).transpose(2, 0, 1)


def test_speed_is_even_along_the_spiral():
    (flight,) = flights_of(Volley(spiral=Spiral(radius=3)), fps=240)
    true_length = np.linalg.norm(np.diff(spiral_along_y(radius=3), axis=0), axis=1).sum()
    assert speeds_of(flight.times, flight.points) == pytest.approx(true_length / 2, rel=0.005)


def test_full_acceleration_starts_from_rest():
    (flight,) = flights_of(Volley(spiral=STRAIGHT, timing=Timing(acceleration=1)))
    times = np.linspace(0, 2, 333)
    assert flight.at(times)[:, 1] == pytest.approx(30 * (times / 2) ** 2, abs=1.1e-3)


def test_a_tight_spiral_gets_keys_between_frames_and_a_straight_shot_none():
    (tight,) = flights_of(Volley(spiral=Spiral(turns=24), timing=Timing(hit=1)))
    between_keys = (tight.points[1:] + tight.points[:-1]) / 2
    assert distances_to(spiral_along_y(turns=24), between_keys).max() < 0.01
    (straight,) = flights_of(Volley(spiral=STRAIGHT))
    assert straight.times * 24 == pytest.approx(np.arange(49))


@pytest.mark.parametrize("speed", [None, 25])
def test_the_frame_rate_changes_no_place(speed):
    timing = Timing(hit=9 if speed else 2, speed=speed, stagger=0.13, acceleration=0.3)
    volley = Volley(4, timing=timing, variation=Variation(1, 0.4, 0.4, 0.4, wander=1, fan_out=0.5))
    slow, *others = (flights_of(volley, between(velocity=(3, 0, 1)), fps) for fps in (24, 60, 240))
    times = np.arange(48) / 12
    for flights in others:
        for flight, same in zip(flights, slow, strict=True):
            assert flight.at(times) == pytest.approx(same.at(times), abs=1e-6)


def test_missiles_arrive_in_sequence_or_together():
    for together, hits in [(False, [2, 2.25, 2.5]), (True, [2, 2, 2])]:
        flights = flights_of(Volley(3, timing=Timing(stagger=0.25, together=together)))
        assert [flight.times[0] for flight in flights] == [0, 0.25, 0.5]
        assert [flight.times[-1] for flight in flights] == hits


@pytest.mark.parametrize(
    ("count", "timing", "message"),
    [
        (1, Timing(launch=2, hit=2), "after the launch"),
        (9, Timing(stagger=0.25, together=True), "lower Stagger"),
        (1, Timing(speed=1e9), "too short"),
        (2000, Timing(hit=1000), "1,000,000 keys"),
        (2001, Timing(), "2,000 missiles"),
    ],
)
def test_impossible_timing_gets_a_sentence(count, timing, message):
    with pytest.raises(EncounterError, match=message):
        flights_of(Volley(count, timing=timing))


def test_a_straight_shot_by_speed_meets_its_target_where_pythagoras_says():
    volley = Volley(spiral=STRAIGHT, timing=Timing(hit=10, speed=5))
    (flight,) = flights_of(volley, between(end=(0, 12, 0), velocity=(3, 0, 0)))
    assert flight.times[-1] == pytest.approx(3)
    assert flight.points[-1] == pytest.approx((9, 12, 0))


@pytest.mark.parametrize("homing", [False, True])
def test_spiralling_missiles_keep_the_given_speed_and_hit(homing):
    timing = Timing(launch=0, hit=10, speed=20, stagger=0.2)
    volley = Volley(5, course=Course(homing=homing), timing=timing, variation=Variation(radius=0.8))
    for flight in flights_of(volley, between(velocity=(8, 2, 0)), fps=240):
        assert speeds_of(flight.times, flight.points) == pytest.approx(20, rel=0.005)
        time = flight.times[-1]
        assert flight.points[-1] == pytest.approx((8 * time, 30 + 2 * time, 0), abs=1e-9)


def test_the_speed_holds_against_a_target_that_rushes_past():
    volley = Volley(course=Course(arc_height=-50), timing=Timing(hit=10, speed=60))
    (flight,) = flights_of(volley, between(velocity=(1, -40, 0)), fps=240)
    assert np.median(speeds_of(flight.times, flight.points)) == pytest.approx(60, rel=0.005)


def test_a_target_that_outruns_the_missile_is_named():
    with pytest.raises(EncounterError, match="'Target' cannot be caught"):
        flights_of(Volley(timing=Timing(hit=10, speed=10)), between(velocity=(0, 11, 0)))


def test_homing_sets_off_toward_where_the_target_is_and_lead_toward_where_it_will_be():
    for homing, nose in [(True, (0, 1, 0)), (False, (0.8, 0.6, 0))]:
        volley = Volley(spiral=STRAIGHT, course=Course(homing=homing))
        (flight,) = flights_of(volley, between(velocity=(20, 0, 0)))
        assert axes_of(flight)[1][0] == pytest.approx(nose, abs=1e-3)


@pytest.mark.parametrize("roll", ["UPRIGHT", "BANK", "SPIN"])
def test_the_nose_is_along_the_path_and_quaternions_keep_their_sign(roll):
    (flight,) = flights_of(Volley(roll=roll))
    _, noses, _ = axes_of(flight)
    steps = np.diff(flight.points, axis=0)
    assert ((noses[1:] * steps).sum(axis=1) / np.linalg.norm(steps, axis=1)).min() > 0.98
    assert (flight.quaternions[1:] * flight.quaternions[:-1]).sum(axis=1).min() > 0.95


def test_an_upright_missile_keeps_its_wings_level():
    rights, _, tops = axes_of(flights_of(Volley())[0])
    assert np.abs(rights[:, 2]).max() < 0.005 and tops[:, 2].min() > 0


def test_a_banking_missile_leans_into_its_turn_as_an_aircraft_would():
    angles = np.linspace(0, np.pi / 2, 2000)
    guide = 100 * np.column_stack([1 - np.cos(angles), np.sin(angles), 0 * angles])
    volley = Volley(1, STRAIGHT, Course(guide=guide), Timing(hit=10), roll="BANK")
    rights, _, _ = axes_of(flights_of(volley, between(end=guide[-1]))[0])
    bank = np.arctan((5 * np.pi) ** 2 / 100 / 9.81)
    assert rights[120, 2] == pytest.approx(-np.sin(bank), rel=0.03)


def test_a_spinning_missile_turns_at_its_rate_however_fast():
    (flight,) = flights_of(Volley(spiral=STRAIGHT, roll="SPIN", spin=200))
    assert axes_of(flight)[0][:, 0] == pytest.approx(np.cos(200 * flight.times), abs=1e-6)
    assert np.diff(flight.times).max() * 200 < 0.6


@pytest.mark.parametrize("drift", [0, 0.01, 3])
@pytest.mark.parametrize("roll", ["UPRIGHT", "BANK"])
def test_a_loop_through_the_vertical_has_no_roll_jump(roll, drift):
    angles = np.linspace(0, 2 * np.pi, 400)
    guide = np.column_stack(
        [drift * angles, 10 * np.sin(angles) + angles, 10 - 10 * np.cos(angles)]
    )
    volley = Volley(1, STRAIGHT, Course(guide=guide), Timing(hit=4), roll=roll)
    rights, noses, _ = axes_of(flights_of(volley, between(end=guide[-1]), fps=60)[0])
    assert noses[:, 2].max() > 0.95
    assert np.degrees(np.linalg.norm(np.diff(rights, axis=0), axis=1)).max() < 4


@pytest.mark.parametrize("wall", [box((-5, 41, -5), (5, 41.1, 5)), box((-5, 50, -5), (5, 50.1, 5))])
def test_at_200_m_s_a_thin_wall_stops_a_missile_even_exactly_on_a_key(wall):
    volley = Volley(spiral=STRAIGHT, timing=Timing(hit=0.5))
    flights = flights_of(volley, between(end=(0, 100, 0)))
    behind = box((-5, 70, -5), (5, 71, 5))
    strike = finish(first_strikes(flights, AnimatedLevel(geometry(behind, wall))))[0]
    face = wall[..., 1].min()
    assert (strike.blocker, strike.time) == ("1", pytest.approx(face / 200))
    assert stopped(flights, {0: strike.time}, 1 / 24)[0].points[-1] == pytest.approx((0, face, 0))


def test_the_floor_that_both_ends_stand_on_stops_nothing():
    flights = flights_of(Volley(spiral=STRAIGHT, course=Course(arc_height=5)))
    assert not finish(
        first_strikes(flights, AnimatedLevel(geometry(plane((-9, -9), (9, 40), 1e-5))))
    )


def skinned(trail, flight, time):
    """The trail's vertices by (ribbon, ring, across), as linear blend skinning places them."""
    keys = trail.joint_keys(flight)
    joints = np.array([[np.interp(time, when, axis) for axis in where.T] for when, where in keys])
    mesh = trail.mesh()
    return (mesh.vertices + mesh.weights @ (joints - trail.rest_joints)).reshape(3, -1, 3, 3)


@pytest.mark.parametrize("time", [0.2, 0.9, 1.51, 2.2])
def test_a_trail_starts_on_its_missile_follows_the_spiral_and_tapers(time):
    (flight,) = flights_of(Volley())
    vertices = skinned(Trail.behind([flight], 0.35, 0.2), flight, time)
    spine, widths = vertices[0, :, 1], np.linalg.norm(vertices[0, :, 2] - vertices[0, :, 0], axis=1)
    assert spine[0] == pytest.approx(flight.at(np.array(time)))
    assert spine[-1] == pytest.approx(flight.at(np.array(time - 0.7)), abs=0.05)
    assert distances_to(spiral_along_y(), spine).max() < 0.1  # within its own width
    assert widths.max() == pytest.approx(0.2, rel=0.1) and widths[-1] == 0


@pytest.mark.parametrize("time", [-1, 0, 2.71])
def test_a_trail_has_no_area_before_launch_or_once_it_has_drained(time):
    (flight,) = flights_of(Volley())
    vertices = skinned(Trail.behind([flight], 0.35, 0.2), flight, time)
    along, across = np.diff(vertices, axis=1)[:, :, 1:], np.diff(vertices, axis=2)[:, 1:]
    assert np.abs(np.cross(along, across)).max() < 1e-12


def test_trails_past_their_limit_are_refused():
    with pytest.raises(EncounterError, match="turn Trails off"):
        Trail.behind(flights_of(Volley(spiral=Spiral(turns=40))) * 2000, 0.35, 0.2)
