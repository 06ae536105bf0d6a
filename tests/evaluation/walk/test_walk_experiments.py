import json

import numpy as np
import pytest

from cuedid_game import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.splits import Split
from cuedid_game.evaluation.walk.experiments import read_scores, run_experiments, sequential_curve
from cuedid_game.evaluation.walk.runs import cut_runs, folds, frames_by_person, read_walks, with_half_the_noise
from cuedid_game.recognition.walk.limbs import limb_lengths
from cuedid_game.skeleton import Clip, Joint
from cuedid_game.sources.simulated.walkers import simulated_walk

BODY = np.random.default_rng(0).uniform(1, 2, (20, 3))


def walk(person, number, *lengths):
    """A body in which one limb varies: the head is 10 m and so many more above the neck."""
    joints = np.repeat(BODY[None], len(lengths), axis=0)
    joints[:, Joint.HEAD] = BODY[Joint.NECK] + np.outer(np.add(lengths, 10), [0, 1, 0])
    return Instance(Clip(joints, np.arange(len(lengths)) / 30, "kinect-v1"), person, "walk", str(number))


def walks(numbers):
    passes = [(seed, number) for seed in (1, 2) for number in numbers]
    instances = [
        Instance(simulated_walk(*each, 180 * (each[1] % 2)), f"P{each[0]}", "walk", str(each[1])) for each in passes
    ]
    return Dataset.of("Passes", instances, simulated=True)


def test_walks_are_ordered_by_number_and_told_by_direction():
    ordered = read_walks(walks([10, 9]))
    assert ordered.visits.tolist() == ["P1/9", "P2/9", "P1/10", "P2/10"]
    runs = cut_runs(ordered)
    assert runs.labels["direction"][runs.labels["kind"] == "run"].tolist() == ["away", "away", "towards", "towards"]


def test_folds_keep_walks_whole_and_online_learns_only_from_the_past():
    runs = cut_runs(Dataset.of("", [walk("ab"[number % 2], number, 0, 0) for number in range(20)]))

    def numbers(splits):
        return [
            [set(runs.labels["walk"][rows].astype(int)) for rows in (each.enrolled, each.probes)] for each in splits
        ]

    assert numbers(folds(runs)) == [[set(range(20)) - {k, k + 1}, {k, k + 1}] for k in range(0, 20, 2)]
    assert numbers(folds(runs, online=True)) == [[set(range(k)), {k, k + 1}] for k in range(2, 20, 2)]


def test_groups_and_noise_follow_the_paper():
    walked = Dataset.of("", [walk("b", 1, 9), walk("a", 0, 1, 3), walk("a", 2, 5, 7)])
    assert list(frames_by_person(cut_runs(walked)).items()) == [("a", 4), ("b", 1)]
    quiet = np.concatenate([limb_lengths(clip)[:, 0] for clip in with_half_the_noise(walked).clips[1:]]) - 10
    assert (quiet.mean(), quiet.var()) == pytest.approx((4, 2.5))


def test_the_sequential_test_answers_at_the_first_crossing():
    # Means of 0 and 2 and unit noise: a frame at x gives log odds of 2x - 2 for b.
    runs = Dataset.of("", [walk("a", 0, -1, 1), walk("b", 1, 1, 3), walk("b", 2, 0, 4), walk("a", 3, 0.5)])
    curve = sequential_curve("", runs, [Split(np.array([0, 1]), np.array([2, 3]))])
    at = {level: np.argmax(curve.points.threshold < level) for level in (3, 1.5, 0.5)}
    assert [curve.points.answered[row] for row in at.values()] == [0.5, 0.5, 1]
    assert [curve.points.precision[row] for row in at.values()] == [1, 0, 0.5]
    assert curve.right.count == 2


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
    mixture, ours, majority, sequential, face = experiments["comparison"]["Half and half"]
    assert {(each["probes"], each["right"]["n"]) for each in (mixture, ours, majority, sequential)} == {("runs", 2)}
    assert majority["right"]["value"] == 0.5
    assert ours["right"]["value"] == 1
    assert face["points"]["precision"] == pytest.approx([1, 1 / 2, 2 / 3])
    assert face["points"]["answered"] == pytest.approx([0.25, 0.5, 0.75])
    assert "simulated" in report.read_text(encoding="utf-8")
    assert len(list(report.parent.glob("figures/*.svg"))) == 6  # with the frames a person
