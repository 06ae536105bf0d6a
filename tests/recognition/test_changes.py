"""Coming back to a changed set-up, claims, and the choice of cues. The players are simulated."""

import numpy as np
import pytest

from cuedid_game import Recognizer, Sensor
from cuedid_game.app.simulation import simulated_responses
from cuedid_game.recognition.changes import at_rate, draw_stance, restanced, smoothed, tilted, without_legs
from tests.recognition.players import altered, enrolled, gallery, game_of, identify

SET_UPS = {
    "moved and tilted": {"sensor": Sensor(height_m=1.4, tilt_deg=-15, finds_floor=False), "place": (0.3, 3.2)},
    "slow and smooth": {"sensor": Sensor(rate_hz=10, smoothing_s=0.1)},
    "guessed legs": {"sensor": Sensor(legs="guessed"), "raw": True},
}


@pytest.mark.parametrize("name", SET_UPS)
@pytest.mark.parametrize("n_people", [1, 3])
def test_the_enrolled_are_greeted_in_another_set_up_and_strangers_are_not(name, n_people):
    games = [simulated_responses(seed, 3, **SET_UPS[name]) for seed in range(1, 6)]
    named = [identify(enrolled(n_people, "both"), *game).verdict.person for game in games]
    assert named == [f"sim {seed}" if seed <= n_people else None for seed in range(1, 6)]


def test_a_great_change_turns_nobody_away_and_one_visit_teaches_it():
    stance = draw_stance(1.0, np.random.default_rng(0))

    def there(seed, day):
        clips, cues = simulated_responses(seed, day, heading_deg=35, place=(0.6, 3.5))
        return [restanced(clip, stance) for clip in clips], cues

    clips, people, cues = gallery([1, 2, 3])
    model = Recognizer(evidence="both").fit(clips, people, cues, ["2027-01-01"] * len(clips))
    assert identify(model, *there(1, 1)).verdict.outcome != "stranger"
    clips, cues = there(1, 2)
    model.partial_fit(clips[:5], ["sim 1"] * 5, cues[:5], ["2027-01-08"] * 5)
    assert [identify(model, *there(seed, 3)).verdict.person for seed in (1, 7, 8)] == ["sim 1", None, None]
    assert identify(model, *game_of(1, 1)).verdict.person == "sim 1"


def test_where_a_player_stands_never_counts_for_a_name():
    clips, cues = game_of(2, 1)
    elsewhere = [altered(clip, clip.joints + np.array([0.8, 0, 1]), states=clip.states) for clip in clips]
    here, there = (enrolled(3, "both").judge(game[:2], cues[:2]) for game in (clips, elsewhere))
    assert (there.person, there.probability) == ("sim 2", pytest.approx(here.probability, abs=1e-3))


def test_only_a_true_claim_passes():
    outcomes = [identify(enrolled(3, "both"), *game_of(seed, 1), claim="sim 2").verdict for seed in (2, 1, 8)]
    assert [(one.outcome, one.person) for one in outcomes] == [
        ("known", "sim 2"),
        ("stranger", None),
        ("stranger", None),
    ]


def test_a_judgement_does_not_depend_on_the_order():
    (clips, cues), (more, more_cues) = game_of(7, 1), game_of(7, 2)
    clips, cues = [*clips[:3], *more], [*cues[:3], *more_cues]
    forwards, backwards = enrolled(3).judge(clips, cues), enrolled(3).judge(clips[::-1], cues[::-1])
    assert (forwards.outcome, forwards.probability) == (
        backwards.outcome,
        pytest.approx(backwards.probability, abs=1e-5),
    )


@pytest.mark.parametrize("place", [0, 5, 10])
def test_two_people_who_differ_on_one_cue_get_that_cue_and_are_not_named_before(place):
    """The double moves as sim 1 does, but for a tremor, and answers one cue as sim 7 does."""
    noise = np.random.default_rng(0).normal

    def double(day):
        clips, cues = game_of(1, day)
        shaken = (altered(clip, clip.joints + noise(0, 0.001, clip.joints.shape), states=clip.states) for clip in clips)
        responses = dict(zip(cues, shaken, strict=True))
        return responses | {telling: dict(zip(*game_of(7, day)[::-1], strict=True))[telling]}

    clips, people, cues = gallery([1, 2, 3])
    telling = sorted(set(cues))[place]
    theirs = double(0)
    model = Recognizer(evidence="both").fit([*clips, *theirs.values()], people + ["double"] * 15, [*cues, *theirs])
    for name, responses in {"sim 1": dict(zip(*game_of(1, 3)[::-1], strict=True)), "double": double(3)}.items():
        game = identify(model, responses.values(), list(responses))
        assert game.verdict.person == name and telling in game.shown and len(game.shown) <= 3
        others = [cue for cue in responses if cue != telling]
        assert identify(model, [responses[cue] for cue in others], others).verdict.outcome == "undecided"


def test_noisy_look_alikes_are_still_told_apart():
    """Hard enough that a worse model fails: a shaky sensor, single responses, and a stance that changes by the day."""
    rng = np.random.default_rng(0)

    def shaken(clips):
        return [
            altered(clip, restanced(clip, draw_stance(1.2, rng)).joints, layout="kinect-v1", floor=None)
            for clip in clips
        ]

    (clips, people, cues), (probes, truth, asked) = gallery(range(1, 9)), gallery(range(1, 9), day=1)
    model = Recognizer().fit(shaken(clips * 4), people * 4, cues * 4)
    assert model.score(shaken(probes * 2), truth * 2, asked * 2) > 0.88


def test_changes_do_what_they_say():
    clip = game_of(1, 0)[0][0]
    assert len(at_rate(clip, 10)) == pytest.approx(len(clip) / 3, abs=1)
    assert (
        np.abs(np.diff(smoothed(clip, 0.2).joints, 2, axis=0)).mean()
        < np.abs(np.diff(clip.joints, 2, axis=0)).mean() / 2
    )
    assert without_legs(clip).states[0, 12:20].tolist() == [2, 0, 0, 0, 2, 0, 0, 0]
    ahead = altered(clip, np.broadcast_to([0, 0, 2], clip.joints.shape))
    assert tilted(ahead, 30).joints[0, 0] == pytest.approx([0, -1, 3**0.5])
