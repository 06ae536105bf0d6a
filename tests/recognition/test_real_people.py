"""Ceilings on real recordings. The shipped weights have seen them, so these guard against decay and claim nothing."""

from functools import cache

import pytest

from cuedid_game import Recognizer, WalkRecognizer
from cuedid_game.evaluation import rates, splits
from cuedid_game.evaluation.datasets.own import read_table
from cuedid_game.evaluation.runner import Fold, Play, run
from cuedid_game.recognition.changes import parse_change
from tests.real_data import real_data

MISSED = pytest.mark.xfail(strict=True, reason="over 1% of strangers are named, as docs/accuracy.md says")


@cache
def table(name):
    return read_table(real_data(f"{name}.csv.xz"))


def verdicts(method, name, columns, change=None):
    dataset, folds = table(name), []
    for seed, size in enumerate([1, 2, 5] * 4):
        split = splits.hold_out_strangers(dataset, splits.by_columns(dataset, columns, seed=seed), size, seed)
        folds.append(Fold(split, seed, [Play(n_games=4, n_stranger_games=3)], scored=False))
    games = run({"": method}, dataset, folds, change=change and parse_change(change), jobs=1)[""].games
    return {name: estimate.value for name, estimate in vars(rates.verdicts(games)).items()}


@pytest.mark.parametrize(("evidence", "ceiling"), [("motion", 0.1), ("both", 0.03)])
def test_errors_from_one_response(evidence, ceiling):
    folds = [Fold(splits.random_split(table("kard"), 2, seed)) for seed in range(4)]
    assert (
        rates.errors(run({"": Recognizer(evidence=evidence)}, table("kard"), folds, jobs=1)[""].probes).value < ceiling
    )


@pytest.mark.parametrize(
    ("method", "name", "columns", "change", "least_named", "most_turned_away"),
    [
        (Recognizer(evidence="both"), "kard", ["repetition"], None, 0.75, 0.02),
        (Recognizer(evidence="both"), "kard", ["repetition"], "tilt:15", 0.75, 0.02),
        pytest.param(Recognizer(evidence="both"), "kard", ["repetition"], "legs-hidden", 0.75, 0.02, marks=MISSED),
        pytest.param(
            Recognizer(evidence="both"), "gist-walks", ["repetition"], "legs-hidden", 0.75, 0.02, marks=MISSED
        ),
        (Recognizer(evidence="both"), "nucla", ["setup", "repetition"], None, 0, 0.05),
        (WalkRecognizer(), "gist-walks", ["setup", "repetition"], None, 0.55, 0.02),
    ],
)
def test_verdicts(method, name, columns, change, least_named, most_turned_away):
    found = verdicts(method, name, columns, change)
    assert found["strangers_named"] <= 0.01 and found["named_wrongly"] == 0
    assert found["named_rightly"] >= least_named and found["called_stranger"] <= most_turned_away
