import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cuedid_game.evaluation import metrics


def test_errors_gathered_in_one_person_widen_the_interval():
    people = np.repeat(np.arange(10), 100)
    spread, gathered = metrics.rate(np.arange(1000) % 10 == 0, people), metrics.rate(people == 0, people)
    assert (spread.count, spread.n, gathered.value) == (100, 1000, 0.1)
    assert (spread.low, spread.high) == pytest.approx((0.083, 0.120), abs=0.001)
    assert (gathered.low, gathered.high) == (0, 0.3)


def test_no_errors_is_not_certainty_and_reused_probes_add_none():
    people = np.arange(100) % 5
    assert metrics.rate(np.zeros(100), people).percent() == "0.0% (0.0 to 3.7)"
    assert metrics.rate(np.zeros(1000), np.tile(people, 10), n_distinct=100).percent() == "0.0% (0.0 to 3.7)"


def test_too_little_data_says_so():
    assert metrics.rate([], []).percent() == "no data"
    assert metrics.mean([1, 2], ["a", "a"]).number() == "1.50"


def test_ties_go_as_in_predict_and_missing_scores_rank_last():
    scores = np.array([[0.7, 0.2, 0.1], [0.4, 0.4, 0.2], [np.nan] * 3, [0.1, 0.6, 0.3]])
    places = metrics.ranks(scores, np.array([0, 1, 0, 0]))
    assert places.tolist() == [1, 2, 3, 3]
    assert metrics.ranks(scores[1:2], np.array([0])).tolist() == [1]
    assert metrics.rank_curve(places, list("abcd"), 3).mean.tolist() == [0.25, 0.5, 1]


def test_calibration_error_weighs_bins_by_size():
    stated, correct = np.array([1.0, 0.9, 0.95, 0.55]), np.array([True, True, False, True])
    assert metrics.calibration_error(stated, correct, list("aabb")).value == pytest.approx((0.85 + 0.45) / 4)


def test_the_roc_area_agrees_with_scikit_learn_despite_ties():
    random = np.random.default_rng(0)
    positive = random.random(200) < 0.4
    scores = (random.normal(size=200) + positive).round()
    assert metrics.roc(scores, positive).area == pytest.approx(roc_auc_score(positive, scores))


def test_precision_and_recall_as_the_threshold_falls():
    curve = metrics.precision_recall(np.array([0.9, 0.8, 0.8, 0.3]), np.array([True, True, False, False]))
    assert curve.precision == pytest.approx([1, 2 / 3, 0.5])
    assert (curve.recall.tolist(), curve.answered.tolist()) == ([0.25, 0.5, 0.5], [0.25, 0.75, 1])
