import numpy as np
import pytest

from cuedid_game.app.simulation import simulated_enrolment
from cuedid_game.app.study import read_cues
from cuedid_game.game.arcade.round import Round
from cuedid_game.game.arcade.waves import AsteroidKind
from cuedid_game.game.body import Stance
from cuedid_game.game.cues import throw
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Purpose
from cuedid_game.skeleton import KINECT_V2, LIMB_JOINTS, Joint, Limb, Track, Tracking, level
from cuedid_game.sources.simulated.player import SimulatedPlayer
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.sources.source import Scene
from tests.figures import header

EXACT = Sensor(noise=0)


def record(player, n_frames, **scene):
    return Track.from_frames([player.poll(Scene(**scene)) for _ in range(n_frames)])


def flight_at(player, cue):
    frame = player.poll(Scene())
    return throw(read_cues().named(cue), Stance.measure(frame.bodies[0].joints), frame.time_s + 0.5)


def bone_lengths(joints):
    parents, children = np.transpose(KINECT_V2.bones)
    return np.linalg.norm(joints[:, children] - joints[:, parents], axis=2)


def travel(track):
    return np.linalg.norm(track.joints - track.joints[0], axis=2).max(axis=0)


def test_a_day_repeats_exactly_and_a_new_day_keeps_only_the_body():
    first, again, new = (record(SimulatedPlayer(3, day, sensor=EXACT), 5).joints for day in (7, 7, None))
    other = record(SimulatedPlayer(4, 7, sensor=EXACT), 5).joints
    assert np.array_equal(first, again)
    assert not np.allclose(first, new)
    assert bone_lengths(new) == pytest.approx(bone_lengths(first), abs=1e-5)
    assert np.abs(bone_lengths(other) - bone_lengths(first)).max() > 0.005


@pytest.mark.parametrize("seed", range(3))
def test_bones_keep_their_length_a_foot_stays_down_and_nothing_jumps(seed):
    track = simulated_enrolment(seed, sensor=EXACT).track
    ankles = track.joints[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT], 1]
    assert np.ptp(bone_lengths(track.joints), axis=0).max() < 1e-5
    assert np.ptp(ankles.min(axis=1)) < 0.001
    assert np.linalg.norm(np.diff(track.joints, n=2, axis=0), axis=2).max() < 0.1


@pytest.mark.parametrize(
    "options",
    [
        {"height_m": 1.1},
        {"height_m": 2.0},
        {"place": (0.7, 3.0), "heading_deg": 25},
        {"sensor": Sensor(height_m=1.8, tilt_deg=-18)},
        {"sensor": Sensor(rate_hz=15)},
        {"sensor": Sensor(tilt_deg=-12, finds_floor=False)},
        {"sensor": Sensor(smoothing_s=0.15)},
    ],
)
def test_every_cue_is_hit(options):
    trials = simulated_enrolment(1, **options).trials
    assert sorted(trial.cue for trial in trials if trial.usable) == sorted(cue.id for cue in read_cues().cue)


def test_a_tilted_sensor_sees_the_same_room():
    upright, tilted = (SimulatedPlayer(1, 0, sensor=Sensor(tilt_deg=tilt, noise=0)).poll(Scene()) for tilt in (0, 10))
    assert tilted.bodies[0].joints[Joint.HEAD, 1] < upright.bodies[0].joints[Joint.HEAD, 1] - 0.3
    assert level(tilted.bodies[0].joints, tilted.floor) == pytest.approx(upright.bodies[0].joints, abs=1e-5)


def test_the_player_waits_to_react_and_goes_back_to_rest_when_the_asteroid_vanishes():
    player = SimulatedPlayer(1, 0, sensor=EXACT)
    flight = flight_at(player, "swoop-right")
    waiting, striking = record(player, 20, flight=flight), record(player, 18, flight=flight)
    assert travel(waiting).max() < 0.03
    assert travel(striking)[Joint.HAND_RIGHT] > 0.3
    assert np.abs(record(player, 45).joints[-1] - waiting.joints[0]).max() < 0.05


def test_latency_delays_the_same_movement():
    players = [SimulatedPlayer(1, 0, sensor=Sensor(latency_s=latency, noise=0)) for latency in (0, 0.1)]
    flights = [flight_at(player, "halo") for player in players]
    prompt, late = (record(player, 60, flight=flights[0]).joints for player in players)
    assert late[3:] == pytest.approx(prompt[:-3], abs=1e-5)


def test_an_idle_player_hits_nothing():
    player = SimulatedPlayer(1, 0, sensor=EXACT, idle=True)
    assert travel(record(player, 90, flight=flight_at(player, "swoop-left"))).max() < 0.06


@pytest.mark.parametrize("limb", [Limb.LEFT_ARM, Limb.LEFT_LEG])
def test_a_forced_limb_moves_most(limb):
    player = SimulatedPlayer(1, 0, sensor=EXACT, limb=limb)
    assert travel(record(player, 90, flight=flight_at(player, "dive-left"))).argmax() in LIMB_JOINTS[limb]


def test_a_seated_one_armed_player_keeps_to_that_arm():
    session = simulated_enrolment(2, mode=PlayMode(posture="seated", arms="left"), sensor=EXACT)
    joints = session.track.joints
    assert {trial.hit.limb for trial in session.trials if trial.hit} == {Limb.LEFT_ARM}
    assert np.abs(joints[:, Joint.HIP_LEFT, 1] - joints[:, Joint.KNEE_LEFT, 1]).max() < 0.15
    assert np.ptp(joints[:, Joint.HAND_RIGHT] - joints[:, Joint.SHOULDER_RIGHT], axis=0).max() < 0.06


def test_sitting_down_is_gradual():
    player = SimulatedPlayer(1, 0, sensor=EXACT)
    track = Track.join([record(player, 5), record(player, 40, mode=PlayMode(posture="seated"))])
    heights = track.joints[:, Joint.SPINE_BASE, 1]
    assert heights[0] - heights[-1] > 0.3
    assert np.abs(np.diff(heights)).max() < 0.04


def test_the_sensor_drops_frames_infers_joints_and_shakes_hands_more_than_heads():
    track = record(SimulatedPlayer(1, 0), 3000)
    jitter = np.median(np.linalg.norm(np.diff(track.joints, n=2, axis=0), axis=2), axis=0) / 2
    assert 5 < (np.diff(track.times) > 0.05).sum() < 30
    assert 0.002 < (track.states == Tracking.INFERRED).mean() < 0.01
    assert jitter[Joint.HEAD] < 0.001 < 0.003 < jitter[Joint.HAND_LEFT] < 0.005


def test_hidden_legs_are_guessed_as_a_real_sensor_guesses_them():
    """In a recording at 1.3 m, a guessed ankle hung about 0.77 m below its hip, and leapt by up to 0.9 m."""
    tracks = [record(SimulatedPlayer(seed, 0, sensor=Sensor(legs="guessed")), 900) for seed in (1, 2)]
    for track in tracks:
        drops = track.joints[:, Joint.HIP_LEFT, 1] - track.joints[:, Joint.ANKLE_LEFT, 1]
        assert (track.states[:, LIMB_JOINTS[Limb.LEFT_LEG]] == Tracking.INFERRED).all()
        assert np.median(drops) == pytest.approx(0.77, abs=0.02)
        assert 0.1 < (drops < 0.5).mean() < 0.35
        assert np.abs(np.diff(drops)).max() > 0.4


@pytest.mark.parametrize("sensor", [Sensor(legs="guessed"), Sensor(legs="unseen"), Sensor(height_m=1.5, tilt_deg=15)])
def test_legs_that_are_not_seen_spoil_no_response(sensor):
    session = simulated_enrolment(1, sensor=sensor)
    assert (session.track.states[:, Joint.ANKLE_LEFT] == Tracking.UNSEEN).all()
    assert sum(trial.usable for trial in session.trials) == 7
    assert all(read_cues().named(trial.cue).region.is_upper for trial in session.trials)
    assert not any(trial.flaw for trial in session.trials)


def play_round(skill, difficulty):
    player, round_ = SimulatedPlayer(1, 0, skill=skill), Round(header(purpose=Purpose.PLAY), 1, difficulty)
    while not round_.over:
        round_.step(player.poll(Scene(asteroids=round_.asteroids)))
    return round_


def test_a_good_player_clears_every_kind_of_asteroid_and_a_poor_one_far_fewer():
    good, poor = play_round(0.9, 7), play_round(0.1, 7)
    assert {fate.asteroid.kind for fate in good.fates if fate.is_cleared} == set(AsteroidKind)
    assert good.score.n_hits / good.score.n_thrown > 0.9 > 0.8 > poor.score.n_hits / poor.score.n_thrown
