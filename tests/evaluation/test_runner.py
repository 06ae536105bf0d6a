import numpy as np
import pytest

from cuedid_game import Recognizer
from cuedid_game.evaluation import rates
from cuedid_game.evaluation.runner import Fold, Play, run
from cuedid_game.evaluation.splits import Split, top_up
from tests.evaluation.toy import ToyModel, toy_clip, toy_dataset

DATASET = toy_dataset("abc", visits=3)
PROBES = np.flatnonzero(~np.char.endswith(DATASET.visits, "0"))
SPLIT = Split(np.flatnonzero(np.isin(DATASET.visits, ["a/0", "b/0"])), PROBES)
TOY = {"toy": Recognizer(ToyModel(), threshold=0.9999)}


def play(seed=0, **options):
    folds = [Fold(SPLIT, seed, [Play(stop_at_verdict=False, **options)], scored=False)]
    return run(TOY, DATASET, folds, jobs=1)["toy"].games


def test_the_curves_follow_bayes_rule_and_the_verdict_keeps_its_own_length():
    game = play(n_games=1, max_cues=3).iloc[0]
    odds = np.exp(6 * np.arange(1, 4)) / 2  # A stranger is as likely as both people together.
    assert game.true_probability == pytest.approx(odds / (odds + 1))
    assert (game.named, DATASET.cues[list(game.rows)].tolist(), game.seconds) == ("a", ["z", "z"], 1.0)
    assert game.score == pytest.approx(np.log(odds[-1]), abs=1e-4)


def test_a_stranger_is_scored_as_one():
    game = play(n_games=1).iloc[-1]
    assert (game.person, game.is_stranger, game.outcome) == ("c", True, "stranger")
    assert game.true_probability == pytest.approx(1)
    assert not game.hit.any()


def test_a_game_keeps_to_one_visit_and_never_reuses_a_response(monkeypatch):
    seen = []
    monkeypatch.setattr("tests.evaluation.toy.ToyTally.observe", lambda _, cue, clip: seen.append(clip) or True)
    games = play(n_games=2, max_cues=9, strategy="random")
    assert sorted(DATASET.clips.index(clip) for clip in seen) == PROBES.tolist()
    assert all(len(set(DATASET.visits[list(rows)])) == 1 for rows in games.rows)
    assert {(len(game.hit), game.outcome) for game in games.itertuples()} == {(6, "ran-out")}
    assert (rates.verdicts(games).ran_out.count, rates.verdicts(games).cues.n) == (4, 0)


def test_games_are_seeded():
    first, again, other = (play(seed, strategy="random").rows.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_only_a_true_claim_passes():
    true, false = (rates.verdicts(play(claims=claims)) for claims in ("true", "false"))
    assert (true.named_rightly.value, true.strangers_named.value) == (1, 0)
    assert (false.named_rightly.value, false.named_wrongly.value) == (0, 0)


def test_a_top_up_is_recorded_in_the_changed_set_up_too():
    def errors(split):
        found = run(TOY, DATASET, [Fold(split)], change=lambda clip: toy_clip(clip.joints[0, 0, 0] - 92), jobs=1)
        return rates.errors(found["toy"].probes).value

    assert (errors(SPLIT), errors(top_up(DATASET, SPLIT, 3))) == (0.5, 0)


def test_any_estimator_runs_and_a_change_reaches_only_the_probes():
    class Nearest:
        def fit(self, clips, people):
            self.classes_, first = np.unique(people, return_index=True)
            self.values = np.array([clips[row].joints[0, 0, 0] for row in first])

        def predict_proba(self, clips):
            return np.eye(2)[[np.abs(self.values - clip.joints[0, 0, 0]).argmin() for clip in clips]]

    def errors(**options):
        found = run({"nearest": Nearest()}, DATASET, [Fold(SPLIT, plays=[Play()])], jobs=1, **options)["nearest"]
        return rates.errors(found.probes).count, len(found.probes), len(found.games)

    assert errors() == (0, 24, 0)
    assert errors(change=lambda clip: toy_clip(clip.joints[0, 0, 0] - 90)) == (12, 24, 0)
