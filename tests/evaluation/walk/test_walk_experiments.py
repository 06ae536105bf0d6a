import json

import numpy as np
import pytest

from cuedid_game import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.walk import curves
from cuedid_game.evaluation.walk.experiments import run_experiments
from cuedid_game.evaluation.walk.runs import Run, cut_runs, most_present, read_walks, with_half_the_noise
from cuedid_game.evaluation.walk.scores import read_scores
from cuedid_game.sources.simulated.walkers import simulated_walk


def run(person, walk, *lengths):
    return Run(None, person, walk, True, np.array(lengths, float)[:, None])


def walks(numbers):
    passes = [(seed, number) for seed in (1, 2) for number in numbers]
    instances = [
        Instance(simulated_walk(*each, 180 * (each[1] % 2)), f"P{each[0]}", "walk", str(each[1])) for each in passes
    ]
    return Dataset.of("Passes", instances, simulated=True)


def test_walks_are_ordered_by_number_and_told_by_direction():
    ordered = read_walks(walks([10, 9]))
    assert ordered.visits.tolist() == ["P1/9", "P2/9", "P1/10", "P2/10"]
    assert [each.towards for each in cut_runs(ordered)] == [False, False, True, True]


def test_folds_keep_walks_whole_and_online_learns_only_from_the_past():
    runs = [run("ab"[walk % 2], walk, 0) for walk in range(20) for _ in range(3)]
    folds = [[{each.walk for each in part} for part in trial] for trial in curves.cross_validation(runs)]
    assert folds == [[set(range(20)) - {k, k + 1}, {k, k + 1}] for k in range(0, 20, 2)]
    steps = [[{each.walk for each in part} for part in trial] for trial in curves.online(runs)]
    assert steps == [[set(range(k)), {k, k + 1}] for k in range(2, 20, 2)]


def test_groups_and_noise_follow_the_paper():
    runs = [run("a", 0, 1, 3), run("b", 1, 9), run("a", 2, 5, 7)]
    assert [each.walk for each in most_present(runs, 1)] == [0, 2]
    quiet = np.concatenate([each.lengths for each in with_half_the_noise(runs) if each.person == "a"])
    assert (quiet.mean(), quiet.var()) == pytest.approx((4, 2.5))


def test_the_sequential_test_answers_at_the_first_crossing():
    # Means of 0 and 2 and unit noise: a frame at x gives log odds of 2x - 2 for b.
    trial = curves.Trial([run("a", 0, -1, 1), run("b", 1, 1, 3)], [run("b", 2, 0, 4), run("a", 3, 0.5)])
    curve = curves.sequential_curve("", [trial])
    at = {level: np.argmax(curve.points.threshold < level) for level in (3, 1.5, 0.5)}
    assert [curve.points.answered[row] for row in at.values()] == [0.5, 0.5, 1]
    assert [curve.points.precision[row] for row in at.values()] == [1, 0, 0.5]
    assert (curve.right.count, curves.mixture_curve("", [trial]).right.count) == (2, 2)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("a,b\n1,2", "needs the header"),
        ("walk,named,score\nP1/1,P1,1", "line 2"),
        ("walk,named,score\n\nP1/2,P1,x", "line 3"),
    ],
)
def test_a_bad_score_file_is_named_with_its_line(tmp_path, text, fault):
    (tmp_path / "scores.csv").write_text(text)
    with pytest.raises(CuedIdError, match=fault):
        read_scores(tmp_path / "scores.csv", {"P1/2": "P1"})


def test_the_report_has_five_experiments_and_the_other_recognisers_curve(tmp_path):
    scores = tmp_path / "face.csv"
    scores.write_bytes("\ufeffwalk,named,score\r\nP1/2,P1,0.9\r\nP2/2,P1,0.5\r\nP2/2,,\r\nP2/2,P2,0.1\r\n".encode())
    report = run_experiments(walks([1, 2]), scores=scores, jobs=1).save(tmp_path / "out")
    experiments = json.loads((report.parent / "curves.json").read_text())["experiments"]
    assert list(experiments) == ["offline", "online", "comparison", "direction", "noise"]
    _, ours, face = experiments["comparison"]["Half and half"]
    assert ours["right"]["value"] == 1
    assert face["points"]["precision"] == pytest.approx([1, 1 / 2, 2 / 3])
    assert face["points"]["answered"] == pytest.approx([0.25, 0.5, 0.75])
    assert "simulated" in report.read_text(encoding="utf-8")
    assert len(list(report.parent.glob("figures/*.svg"))) == 5
