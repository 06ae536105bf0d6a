"""Who is named, and above all who is not. The players are simulated, so these guard behaviour, not accuracy."""

import numpy as np
import pytest

from cuedid_game import Recognizer
from cuedid_game.app.simulation import simulated_responses
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import KINECT_V2
from cuedid_game.skeleton.normalise import bone_lengths, scale_bones
from cuedid_game.sources.simulated.sensor import Sensor
from tests.recognition.players import altered, enrolled, gallery, game_of, hiding, identify

SEATED = PlayMode(posture=Posture.SEATED)
SET_UPS = {
    "place": {"place": (0.5, 3.4)},
    "heading": {"heading_deg": 20},
    "tilt": {"sensor": Sensor(height_m=1.8, tilt_deg=-15)},
    "frame rate": {"sensor": Sensor(rate_hz=15)},
    "latency": {"sensor": Sensor(latency_s=0.1)},
}
MODES = {
    "seated": {"mode": SEATED},
    "one arm": {"mode": PlayMode(arms=Arms.LEFT)},
    "slow": {"mode": PlayMode(slow=True)},
}


@pytest.mark.parametrize("evidence", ["motion", "both"])
@pytest.mark.parametrize("n_people", [1, 2, 6])
def test_one_game_makes_a_home_recognisable_and_visitors_are_not_named(n_people, evidence):
    named = [identify(enrolled(n_people, evidence), *game_of(seed, 1)).verdict.person for seed in range(1, 9)]
    assert named == [f"sim {seed}" if seed <= n_people else None for seed in range(1, 9)]


@pytest.mark.parametrize("name", [*SET_UPS, *MODES])
def test_a_set_up_never_names_someone_else(name):
    """Only sim 2 enrolled in the odd set-up, so a model that learnt the set-up would name them."""
    odd = {seed: simulated_responses(seed, 2, **(SET_UPS | MODES)[name]) for seed in (1, 2, 7)}
    clips, people, cues = gallery([1, 3])
    model = Recognizer().fit(clips + odd[2][0], people + ["sim 2"] * len(odd[2][0]), cues + odd[2][1])
    assert identify(model, *odd[7]).verdict.person is None
    assert identify(model, *simulated_responses(2, 3, **(SET_UPS | MODES)[name])).verdict.person == "sim 2"
    assert identify(model, *odd[1]).verdict.person in (["sim 1"] if name in SET_UPS else ["sim 1", None])


def test_people_who_share_no_cue_are_still_told_apart():
    (first, first_cues), (second, second_cues) = game_of(1, 0), game_of(2, 0)
    cues = [f"1 {cue}" for cue in first_cues] + [f"2 {cue}" for cue in second_cues]
    model = Recognizer().fit(first + second, ["sim 1"] * len(first) + ["sim 2"] * len(second), cues)
    clips, cues = game_of(2, 1)
    assert identify(model, clips, [f"2 {cue}" for cue in cues]).verdict.person == "sim 2"


def test_an_unfair_comparison_turns_no_enrolled_player_away():
    clips, cues = game_of(1, 1)
    sitting, upper_cues = simulated_responses(1, 1, mode=SEATED)
    unfair = [
        ([altered(clip, mode="") for clip in sitting], upper_cues),
        (clips[:1], cues[:1]),
        (clips, [f"new {cue}" for cue in cues]),
        ([altered(clip, mode="slow") for clip in clips], cues),
        ([hiding(clip, [13, 14, 15, 17, 18, 19]) for clip in clips], cues),
    ]
    assert identify(enrolled(2), *game_of(7, 1)).verdict.outcome == "stranger"
    verdicts = [identify(enrolled(2), *responses).verdict for responses in unfair]
    assert [one for one in verdicts if one.outcome == "stranger" or one.person == "sim 2"] == []


def test_a_twin_has_to_move_like_the_person_too():
    lengths = np.median(bone_lengths(game_of(1, 0)[0][0].joints, KINECT_V2), axis=0)
    for seed in range(2, 9):
        clips, cues = game_of(seed, 1)
        twin = [altered(clip, scale_bones(clip.joints, KINECT_V2, lengths)) for clip in clips]
        assert identify(enrolled(1, "body"), twin, cues).posterior["sim 1"] > 0.95
        assert identify(enrolled(1, "both"), twin, cues).verdict.person is None


def test_nobody_is_named_through_a_puppet():
    rigid = game_of(1, 0)[0][0].joints[0]

    def puppet(seed):
        clips, cues = game_of(seed, 0)
        right_hand = (np.arange(25) == 11)[:, None]
        return [altered(clip, np.where(right_hand, clip.joints, rigid)) for clip in clips], cues

    clips, cues = puppet(1)
    game = identify(Recognizer(evidence="both").fit(clips, ["mouse"] * len(clips), cues), *puppet(2))
    assert (game.verdict.outcome, game.posterior[STRANGER]) == ("undecided", pytest.approx(0.5))


def test_the_body_gives_a_head_start_only_where_it_is_evidence():
    standing = game_of(2, 1)[0][0]
    standing = standing.between(standing.times[0], standing.times[4])
    games = {evidence: enrolled(6, evidence).start() for evidence in ("motion", "both")}
    for game in games.values():
        game.observe_body(standing)
    assert games["motion"].posterior["sim 2"] == pytest.approx(1 / 12)
    assert 0.9 < games["both"].posterior["sim 2"] < 0.99


def test_repeating_one_response_does_not_pile_up_evidence():
    clip, cue = (part[0] for part in game_of(7, 1))
    tally = enrolled(6).model_.begin()
    tally.observe(cue, clip)
    once = tally.log_likelihood
    for _ in range(50):
        tally.observe(cue, clip)
    assert np.abs(tally.log_likelihood).max() < 1.6 * np.abs(once).max()


def test_a_cue_promises_less_once_it_has_been_shown():
    clips, cues = game_of(7, 1)
    game = enrolled(6).start(cues)
    first = game.next_cue()
    game.observe(first, clips[cues.index(first)])
    assert min(game.gains, key=game.gains.get) == first


def test_a_stricter_rate_takes_more_cues():
    clips, people, cues = gallery([1, 2])
    model = Recognizer().fit(clips, people, cues)
    lax, strict = (identify(model.set_params(false_accept_rate=rate), *game_of(1, 1)) for rate in (0.2, 1e-4))
    assert len(lax.shown) < len(strict.shown)


def test_someone_enrolled_on_one_cue_is_not_turned_away():
    clips, people, cues = gallery([2])
    first, first_cues = game_of(1, 0)
    model = Recognizer().fit([*clips, first[0]], [*people, "sim 1"], [*cues, first_cues[0]])
    others = [pair for pair in zip(*game_of(1, 1), strict=True) if pair[1] != first_cues[0]]
    assert identify(model, *zip(*others, strict=True)).verdict.outcome != "stranger"


@pytest.mark.parametrize("fault", ["jitter", "no depth"])
def test_a_poor_sensor_brings_no_stranger_nearer(fault):
    noise = np.random.default_rng(0).normal

    def spoilt(clip):
        is_flat = fault == "no depth"
        joints = clip.joints * (1, 1, 0) + (0, 0, 3) if is_flat else clip.joints + noise(0, 0.03, clip.joints.shape)
        return altered(clip, joints, floor=None)

    clips, people, cues = gallery([1])
    model = Recognizer().fit(map(spoilt, clips), people, cues)
    named = [
        identify(model, map(spoilt, game_of(seed, 1)[0]), game_of(seed, 1)[1]).verdict.person for seed in range(2, 9)
    ]
    assert named == [None] * 7
    assert identify(model, map(spoilt, game_of(1, 1)[0]), game_of(1, 1)[1]).verdict.outcome != "stranger"


def test_someone_who_also_enrolled_under_another_name_is_not_turned_away():
    clips, people, cues = gallery([1, 2])
    again, again_cues = game_of(2, 2)
    model = Recognizer(evidence="both").fit(clips + again, people + ["sim 1"] * len(again), cues + again_cues)
    verdicts = [identify(model, *game_of(2, day)).verdict for day in (1, 3, 4, 5)]
    assert not [verdict for verdict in verdicts if verdict.outcome == "stranger" or verdict.person == "sim 1"]
