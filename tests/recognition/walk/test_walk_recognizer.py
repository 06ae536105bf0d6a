"""All walkers here are simulated."""

import pickle
from itertools import product

import numpy as np
import pytest

from cuedid_game import Clip, CuedIdError, WalkRecognizer
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.recognition.walk.features import WALK, Tape, walk_rows, windows_of
from cuedid_game.sources.simulated.sensor import Sensor
from cuedid_game.sources.simulated.walkers import simulated_walk

SEEDS = (1, 2, 3, 4)


def enrol(seeds, n_walks=7):
    walks = list(product(seeds, range(n_walks)))
    return WalkRecognizer().fit([simulated_walk(*walk) for walk in walks], [str(seed) for seed, _ in walks])


def judge(recognizer, *clips):
    run = recognizer.start()
    for clip in clips:
        run.observe(clip)
    return run.finish()


def without(clip, joints):
    points = clip.joints.copy()
    points[:, joints] = np.nan
    return Clip(points, clip.times, floor=clip.floor)


@pytest.fixture(scope="module")
def four():
    return enrol(SEEDS)


def test_new_walks_get_their_names(four):
    probes = [simulated_walk(seed, 50) for seed in SEEDS]
    assert four.predict(probes).tolist() == four.classes_.tolist() == ["1", "2", "3", "4"]
    assert four.predict_proba(probes).diagonal().min() > 0.99
    assert [judge(four, probe).person for probe in probes] == ["1", "2", "3", "4"]
    assert pickle.loads(pickle.dumps(four)).score(probes, four.classes_) == 1


@pytest.mark.parametrize(("seeds", "n_walks"), [((1,), 7), ((4,), 1), ((1, 2), 2), ((1, 2, 3, 4, 5), 1)])
def test_strangers_are_not_named_in_small_or_brief_enrolments(seeds, n_walks):
    recognizer = enrol(seeds, n_walks)
    assert judge(recognizer, simulated_walk(seeds[0], 50)).person == str(seeds[0])
    assert [seed for seed in range(6, 36) if judge(recognizer, simulated_walk(seed, 50)).person] == []


def test_strangers_who_stay_are_told_so_but_one_short_pass_turns_nobody_away(four):
    outcomes = [judge(four, *(simulated_walk(seed, walk) for walk in range(5))).outcome for seed in range(20, 26)]
    assert outcomes.count("stranger") >= 4 and "known" not in outcomes
    assert judge(four, simulated_walk(21, 0).between(0, 2.5)).outcome == "undecided"


@pytest.mark.parametrize(
    "set_up",
    [{"heading_deg": 0}, {"heading_deg": 180}, {"sensor": Sensor(tilt_deg=10)}, {"sensor": Sensor(rate_hz=15)}],
)
def test_another_set_up_names_nobody_else(four, set_up):
    for seed in SEEDS:
        assert judge(four, simulated_walk(seed, 51, **set_up)).person in (str(seed), None)


def test_features_ignore_place_and_heading():
    walk = simulated_walk(1, 0)
    turn = np.array([[0.6, 0, 0.8], [0, 1, 0], [-0.8, 0, 0.6]])
    here, there = (Clip(joints, walk.times) for joints in (walk.joints, walk.joints @ turn + (1, 0.3, 2)))
    np.testing.assert_allclose(*(rows[:, : len(WALK)] for rows in walk_rows([here, there])), atol=0.01)


def test_frames_may_come_one_at_a_time(four):
    walk = simulated_walk(20, 3)
    whole, piecemeal = four.start(), four.start()
    whole.observe(walk)
    for time_s in walk.times:
        piecemeal.observe(walk.between(time_s, time_s))
    assert whole.posterior[STRANGER] > 0.5
    assert piecemeal.posterior == pytest.approx(whole.posterior, abs=1e-3)


def test_a_foot_that_is_guessed_for_a_while_goes_along_with_the_walker():
    walk = simulated_walk(1, 0)
    states = walk.states.copy()
    states[:20, 14] = 1
    window = windows_of(Clip(walk.joints, walk.times, states=states))[0]
    assert np.linalg.norm(window[:, 14] - window[:, 13], axis=1).max() < 0.8


def test_a_long_gap_is_closed_up():
    walk = simulated_walk(1, 0).between(0, 2)
    late = Clip(walk.joints, walk.times + 3600 * (walk.times > 1))
    tape = Tape()
    tape.add(late)
    assert (len(windows_of(late)), len(tape.take_windows())) == (2, 1)


def test_unseen_joints_are_bridged_but_half_a_body_decides_nothing(four):
    walk = simulated_walk(2, 50)
    assert judge(four, without(walk, [7, 11, 15, 19])).person == "2"
    for poor in (without(walk, slice(5, None)), without(walk, slice(None)), walk.between(0, 0.5)):
        assert judge(four, poor).outcome == "undecided"
    assert four.predict_proba([without(walk, slice(None))]).tolist() == [[0.25] * 4]


def test_kinect_v1_with_joints_never_seen_and_people_added_later():
    def v1(seed, walk):
        clip = without(simulated_walk(seed, walk), [7, 15])
        return Clip(clip.joints[:, :20], clip.times, "kinect-v1")

    recognizer = WalkRecognizer().partial_fit([v1(1, 0)], [10]).partial_fit([v1(2, 0)], [5])
    assert recognizer.predict([v1(1, 1), v1(2, 1)]).tolist() == [10, 5]


def test_a_mirror_image_has_the_same_features():
    walk = simulated_walk(1, 0)
    other_side = [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 16, 17, 18, 19, 12, 13, 14, 15]
    clips = [
        Clip(joints, walk.times, "kinect-v1")
        for joints in (walk.joints[:, :20], walk.joints[:, other_side] * (-1, 1, 1))
    ]
    np.testing.assert_allclose(*(rows[:, : len(WALK)] for rows in walk_rows(clips)), atol=0.01)


def test_walks_are_judged_together_in_any_order_and_a_claim_is_checked(four):
    walks = [simulated_walk(2, walk) for walk in (50, 51, 52)]
    forwards, backwards = four.judge(walks), four.judge(walks[::-1])
    assert (forwards.person, forwards.probability) == ("2", pytest.approx(backwards.probability))
    assert [four.judge(walks, claim=claim).outcome for claim in "23"] == ["known", "stranger"]


def test_refusals():
    walk = simulated_walk(1, 0)
    with pytest.raises(CuedIdError, match="Call fit first"):
        WalkRecognizer().start()
    with pytest.raises(CuedIdError, match="Use cuedid, mog, sht"):
        WalkRecognizer("paper").fit([walk], ["Ada"])
    with pytest.raises(CuedIdError, match="between 0 and 1"):
        WalkRecognizer(false_accept_rate=5).fit([walk], ["Ada"])
    with pytest.raises(CuedIdError, match="No clip of 'Bo' shows a body"):
        WalkRecognizer().fit([walk, without(walk, slice(None))], ["Ada", "Bo"])
