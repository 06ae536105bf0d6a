import numpy as np
import pytest

from cuedid_game import Recognizer
from cuedid_game.evaluation.games import play_games
from tests.evaluation.toy import ToyModel, toy_dataset

DATASET = toy_dataset("abc", visits=3)
PROBES = np.flatnonzero(~np.char.endswith(DATASET.visits, "0"))


def play(**options):
    gallery = DATASET.take(np.isin(DATASET.visits, ["a/0", "b/0"]))
    model = Recognizer(ToyModel(), threshold=0.9999).fit(gallery.clips, gallery.people, gallery.cues)
    return play_games(model, DATASET, PROBES, **options)


def test_the_curves_follow_bayes_rule_and_the_verdict_keeps_its_own_length():
    game = play(n_games=1, max_cues=3)[0]
    odds = np.exp(6 * np.arange(1, 4)) / 2  # A stranger is as likely as both people together.
    assert game.true_probability == pytest.approx(odds / (odds + 1))
    assert (game.verdict.person, game.cues, game.seconds, game.is_right) == ("a", ("z", "z"), 1.0, True)


def test_a_stranger_is_scored_as_one():
    game = play(n_games=1)[-1]
    assert (game.person, game.is_stranger, game.verdict.outcome, game.is_right) == ("c", True, "stranger", True)
    assert game.true_probability == pytest.approx(1)
    assert not game.hit.any()


def test_a_game_keeps_to_one_visit_and_never_reuses_a_response(monkeypatch):
    seen = []
    monkeypatch.setattr("tests.evaluation.toy.ToyTally.observe", lambda _, cue, clip: seen.append(clip) or True)
    games = play(n_games=2, max_cues=9, strategy="random")
    assert sorted(DATASET.clips.index(clip) for clip in seen) == PROBES.tolist()
    assert all(len(set(DATASET.visits[list(game.rows)])) == 1 for game in games)
    assert {(game.n_available, len(game.hit), game.verdict.outcome) for game in games} == {(6, 9, "undecided")}


def test_games_are_seeded():
    first, again, other = ([game.rows for game in play(strategy="random", seed=seed)] for seed in (1, 1, 2))
    assert first == again != other
