import numpy as np
import pytest

from cuedid_game import Clip, CuedIdError, WalkRecognizer
from cuedid_game.recognition.walk.limbs import Mixture, limb_lengths
from cuedid_game.skeleton import KINECT_V1, Joint, Tracking


def stick(n_frames=1, size=1.0, noise=0.0, seed=0):
    """Bone k of Kinect v1 hangs straight down and is k + 1 decimetres long, times ``size``."""
    joints = np.zeros((n_frames, 20, 3))
    for bone, (parent, child) in enumerate(KINECT_V1.bones):
        joints[:, child] = joints[:, parent] - (0, size * (bone + 1) / 10, 0)
    joints += np.random.default_rng(seed).normal(0, noise, joints.shape)
    return Clip(joints, np.arange(n_frames) / 30, "kinect-v1")


def test_the_nine_lengths_average_left_and_right():
    assert limb_lengths(stick())[0] == pytest.approx([0.3, 0.45, 0.75, 0.85, 0.2, 0.1, 1.4, 1.5, 1.6])


def test_one_side_stands_in_for_the_other_and_a_frame_with_neither_is_dropped():
    clip = stick(4)
    clip.states[0, Joint.WRIST_LEFT] = Tracking.INFERRED
    clip.states[1, [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]] = Tracking.INFERRED, Tracking.UNSEEN
    clip.states[2, Joint.HEAD] = Tracking.INFERRED
    clip.states[3, Joint.FOOT_LEFT] = Tracking.UNSEEN
    assert limb_lengths(clip)[:, 3] == pytest.approx([1.0, 0.85])


def test_the_mixture_shares_its_noise_and_has_priors_by_frequency():
    mixture = Mixture([np.array([[-1.0], [1], [-1], [1], [-1], [1]]), np.array([[1.0], [3]])])
    assert mixture.noise == pytest.approx([1])
    assert np.exp(mixture.log_prior) == pytest.approx([0.75, 0.25])
    assert np.diff(mixture.log_likelihoods(np.array([[0.0], [1], [3]]))).ravel() == pytest.approx([-2, 0, 4])


def pair(method):
    return WalkRecognizer(method).fit([stick(300, 1, 0.05, 1), stick(300, 1.02, 0.05, 2)], ["small", "tall"])


def test_the_sequential_test_settles_what_single_frames_leave_open():
    probe = stick(60, 1.02, 0.05, 3)
    assert 0.5 < pair("mog").predict_proba([probe])[0, 1] < 0.8
    mixture, sequential = pair("mog").start(), pair("sht").start()
    assert mixture.observe(probe) is None
    assert mixture.finish().outcome == "undecided"
    assert sequential.observe(probe).person == "tall"
    assert 0.99 <= sequential.verdict.probability < pair("sht").predict_proba([probe])[0, 1]


def test_the_sequential_test_declines_a_run_that_ends_too_soon():
    run = pair("sht").start()
    run.observe(stick(2, 1.01))
    assert run.finish().outcome == "undecided"


def test_someone_without_a_whole_frame_is_refused_by_name():
    headless = stick(5)
    headless.states[:, Joint.HEAD] = Tracking.INFERRED
    with pytest.raises(CuedIdError, match="No frame of 'Ada'"):
        WalkRecognizer("mog").fit([headless, stick(5)], ["Ada", "Bo"])


@pytest.mark.parametrize("method", ["mog", "sht"])
def test_limbs_that_nobody_showed_are_left_out(method):
    clips = [stick(30, size, 0.01, seed) for seed, size in enumerate((1, 1.1, 1.1))]
    for clip in clips:
        clip.states[:, [Joint.KNEE_LEFT, Joint.KNEE_RIGHT]] = Tracking.UNSEEN
    assert WalkRecognizer(method).fit(clips[:2], ["small", "tall"]).predict(clips[2:]).tolist() == ["tall"]
