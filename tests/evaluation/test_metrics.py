import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cuedid_game.evaluation import metrics


def test_errors_gathered_in_one_person_widen_the_interval():
    people = np.repeat(np.arange(10), 100)
    spread, gathered = metrics.rate(np.arange(1000) % 10 == 0, people), metrics.rate(people == 0, people)
    assert (spread.count, spread.n, gathered.value) == (100, 1000, 0.1)
    assert gathered.low < spread.low < 0.1 < spread.high < gathered.high
    assert (gathered.low, gathered.high) == pytest.approx(stats.binomtest(1, 10).proportion_ci(), abs=0.02)


def test_no_errors_is_not_certainty_and_reused_probes_add_none():
    """No event among 12 people: Clopper and Pearson's limit is 1 - 0.025 ** (1 / 12)."""
    for n_responses in (12, 48, 1200):
        assert metrics.rate(np.zeros(n_responses), np.arange(n_responses) % 12).percent() == "0.0% (0.0 to 26.5)"


def test_the_interval_covers_the_truth_when_a_few_people_make_all_the_errors():
    random, people = np.random.default_rng(0), np.repeat(np.arange(12), 40)
    chances = random.beta(0.1, 1.9, (100, 12))  # 5% on average
    rates = [metrics.rate(random.random(len(people)) < each[people], people) for each in chances]
    assert np.mean([rate.low <= 0.05 <= rate.high for rate in rates]) >= 0.95


def test_a_mean_of_one_value_a_person_has_students_interval():
    found = metrics.mean([1, 2, 6], list("abc"))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp([1, 2, 6], 0).confidence_interval())


def test_a_difference_is_paired_where_the_same_people_did_both():
    first, second = pd.Series([2, 4, 12, 24], list("aabc")), pd.Series([2, 10, 21], list("abc"))
    found = metrics.difference("cues", {"A": first, "B": second, "C": second.set_axis(list("xyz"))}, "A", "B")
    assert (found.paired, found.estimate.number()) == (True, "2.00 (-0.48 to 4.48)")  # 2 ± 4.303 / √3
    apart = metrics.difference("cues", {"A": first, "C": second.set_axis(list("xyz"))}, "A", "C")
    assert (apart.paired, apart.estimate.value, apart.estimate.n_people) == (False, 2, 6)
    assert apart.estimate.low < -15


def test_a_curve_counts_only_the_games_that_reached_each_point():
    curve = metrics.band([[0.5, 1], [1, np.nan], [0, np.nan]], list("abc"))
    assert (curve.mean.tolist(), curve.n.tolist(), curve.at(1).percent()) == ([0.5, 1], [3, 1], "100.0%")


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


def test_misses_at_a_limit_on_false_accepts_and_the_equal_error_rate():
    mated, others = [metrics.NEVER, 6.5, 9.5, 20], np.arange(1.0, 11)
    curve = metrics.trade_off(mated, list("abcd"), others, list("efghijklmn"), (0, 0.1, 0.5, 1))
    assert [each.value for each in curve.misses_at.values()] == [0.75, 0.5, 0.25, 0.25]
    assert curve.equal_error_rate.value == (0.4 + 0.25) / 2


def test_log_odds_stay_exact_where_a_probability_rounds_to_one():
    assert metrics.log_odds(np.array([[1, np.exp(-80), 0]])).tolist() == [[80, -80, -700]]


def test_precision_and_recall_as_the_threshold_falls():
    curve = metrics.precision_recall(np.array([0.9, 0.8, 0.8, 0.3]), np.array([True, True, False, False]))
    assert curve.precision == pytest.approx([1, 2 / 3, 0.5])
    assert (curve.recall.tolist(), curve.answered.tolist()) == ([0.25, 0.5, 0.5], [0.25, 0.75, 1])
