"""The posterior, the stopping rule and cue choice, on a tally whose numbers can be followed on paper."""

import numpy as np
import pytest

from cuedid_game import CuedIdError
from cuedid_game.recognition.identification import Identification, Stopping
from cuedid_game.recognition.information import information_gain, pairwise_gain
from cuedid_game.recognition.style.features import RESPONSE
from cuedid_game.recognition.verdict import STRANGER, Verdict


class Ratios:
    """A response is its own list of likelihoods, or None if unreadable. Cue "c" promises the most, and "a" least."""

    def __init__(self, n_hypotheses):
        self.log_likelihood = np.zeros(n_hypotheses)

    def observe(self, cue, likelihoods):
        if likelihoods is not None:
            self.log_likelihood += np.log(likelihoods)
        return likelihoods is not None

    def observe_body(self, likelihoods):
        self.log_likelihood += np.log(likelihoods)

    def gains(self, cues, posterior):
        return np.array(["abc".index(cue) for cue in cues], float)


def start(open_set=True, cues=("a", "b", "c"), max_cues=3, **options):
    stopping = Stopping.of(open_set, false_accept_rate=0.01)
    return Identification(Ratios(2 + open_set), ["Ann", "Bo"], stopping, cues, max_cues, **options)


def test_a_stranger_starts_as_likely_as_everyone_else_together():
    assert start().posterior == pytest.approx({"Ann": 0.25, "Bo": 0.25, STRANGER: 0.5})


def test_someone_is_named_at_odds_of_one_over_the_false_accept_rate():
    game = start()
    game.observe("a", [299, 1, 1])
    assert game.verdict is None
    game.observe("b", [2, 1, 1])
    assert game.verdict == Verdict("known", "Ann", pytest.approx(598 / 601))


def test_a_verdict_stands_while_the_posterior_goes_on():
    game = start()
    game.observe("a", [1000, 1, 1])
    game.observe("b", [1e-9, 1, 1])
    assert game.verdict.person == "Ann"
    assert game.posterior[STRANGER] == pytest.approx(2 / 3)


def test_a_likely_stranger_is_told_so_only_at_the_limit():
    game = start(max_cues=2)
    game.observe("a", [1, 1, 19])
    assert game.verdict is None
    game.observe("b", [1, 1, 1])
    assert game.verdict == Verdict("stranger", None, pytest.approx(0.95))


@pytest.mark.parametrize(("open_set", "verdict"), [(True, ("undecided", None, 0.5)), (False, ("known", "Bo", 0.75))])
def test_only_a_closed_set_guesses_at_the_limit(open_set, verdict):
    game = start(open_set, max_cues=1)
    game.observe("a", [1, 3, 1][: 2 + open_set])
    assert game.verdict == Verdict(*verdict[:2], pytest.approx(verdict[2]))


@pytest.mark.parametrize("open_set", [True, False])
def test_skipped_cues_give_way_to_others_and_decide_nothing(open_set):
    game = start(open_set, max_cues=4)
    while game.verdict is None:
        game.observe(game.next_cue(), None)
    assert game.shown == ["c", "b", "a", "c"]
    assert game.verdict.outcome == "undecided"


def test_the_body_alone_never_decides():
    game = start(max_cues=1)
    game.observe_body([1e9, 1, 1])
    assert game.posterior["Ann"] > 0.999
    game.skip("a")
    assert game.verdict.outcome == "undecided"


def test_random_cues_are_seeded_and_allowed():
    games = [start(cues=["a", "b"], strategy="random", random_state=3) for _ in range(2)]
    first, second = ([game.next_cue() for _ in range(20)] for game in games)
    assert first == second
    assert set(first) == {"a", "b"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cues": []}, "at least one cue"),
        ({"max_cues": 0}, "at least 1"),
        ({"strategy": "best"}, "information-gain"),
        ({"max_cues": "7"}, "whole number"),
        ({"cues": 7}, "at least one cue"),
        ({"random_state": "x"}, "whole number"),
        ({"claim": "Cy"}, "not enrolled"),
        ({"prior": {"Ann": -1}}, "0 or more"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(CuedIdError, match=message):
        start(**options)


def test_a_binary_symmetric_channel_has_its_textbook_capacity():
    gain = information_gain(np.array([0.5, 0.5]), np.log([[0.89, 0.11], [0.11, 0.89]]), np.array([0.5, 0.5]))
    assert gain == pytest.approx(0.5, abs=1e-3)


def test_gains_run_from_nothing_to_the_whole_entropy():
    apart = 30 * (1 - np.eye(3))
    only_the_first = apart * [[1, 1, 1], [1, 0, 0], [1, 0, 0]]
    gains = pairwise_gain(np.array([0.25, 0.25, 0.5]), np.array([0 * apart, apart, only_the_first]))
    assert gains == pytest.approx([0, 1.5, 0.811], abs=1e-3)


def test_repeats_of_a_cue_add_ever_less():
    assert np.diff(RESPONSE.worth(np.arange(4))) == pytest.approx([1, 0.25, 0.114], abs=1e-3)


def test_slack_lowers_the_odds_that_a_name_needs_but_never_below_ten():
    odds = [known / (1 - known) for known in (Stopping.of(True, rate, slack=2).known for rate in (0.01, 0.08, 0.2))]
    assert odds == pytest.approx([50, 10, 5])


def test_a_claim_starts_as_likely_as_everyone_else_together():
    assert start(claim="Bo").posterior == pytest.approx({"Ann": 1 / 6, "Bo": 1 / 2, STRANGER: 1 / 3})


@pytest.mark.parametrize(
    ("likelihoods", "verdict"),
    [
        ([1, 101, 1], ("known", "Bo")),
        ([1e4, 1, 1], ("stranger", None)),
        ([1, 1, 1e4], ("stranger", None)),
        ([500, 500, 1], ("undecided", None)),
    ],
)
def test_a_claim_passes_only_as_that_person(likelihoods, verdict):
    game = start(claim="Bo", max_cues=1)
    game.observe("a", likelihoods)
    assert (game.verdict.outcome, game.verdict.person) == verdict


def test_a_closed_set_does_not_guess_at_a_claim():
    game = start(False, claim="Bo", max_cues=1)
    game.observe("a", [1, 3])
    assert game.verdict == Verdict("undecided", None, pytest.approx(0.75))


def test_a_prior_weighs_the_enrolled_and_leaves_the_stranger_half():
    assert start(prior={"Ann": 3}).posterior == pytest.approx({"Ann": 3 / 8, "Bo": 1 / 8, STRANGER: 1 / 2})
