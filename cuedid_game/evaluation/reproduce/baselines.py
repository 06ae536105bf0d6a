"""Tables III and IV: other classifiers on the same splits."""

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.metrics import Estimate
from cuedid_game.evaluation.report.document import Block
from cuedid_game.evaluation.reproduce import methods
from cuedid_game.evaluation.reproduce.accuracy import measure_rows
from cuedid_game.evaluation.reproduce.bench import ACTION3D, MSRC12, UCFKINECT, UTKINECT, Bench, Finding, paper_split
from cuedid_game.evaluation.reproduce.classifiers import CLASSIFIERS, Features
from cuedid_game.evaluation.reproduce.comparison import SMART_HOME, Comparison, comparison_table, pooled_rate
from cuedid_game.recognition.paper.poses import joint_positions

TITLE = "Other classifiers (Tables III and IV)"

HOUGH_FOREST = "Hough forest"
DATASETS = (MSRC12, ACTION3D, UTKINECT, UCFKINECT)
PUBLISHED = {
    "kNN": (84.11, 68.00, 46.89, 84.06),
    "SVM, linear": (91.99, 87.69, 41.89, 90.35),
    "SVM, radial": (93.97, 87.12, 46.11, 93.16),
    "Random forest": (94.09, 90.68, 46.67, 98.09),
    "Cov3DJ": (83.74, 78.83, 29.22, 74.84),
    "DTW": (97.54, 97.55, 64.00, 96.13),
    HOUGH_FOREST: (99.44, 99.78, 73.00, 99.65),
}
PAPER_ROWS = (
    (methods.PYRAMID_LDA, 95),
    (methods.PYRAMID_L2, 90),
    (methods.PYRAMID_L2, 57),
    (methods.PYRAMID_LDA, 95),
)


def run(bench: Bench) -> Finding:
    rows = []
    for column, name in enumerate(DATASETS):
        measured = _measure(bench, bench.dataset(name)) if bench.has(name) else {}
        rows += [
            Comparison(name, SMART_HOME, method, figures[column], measured.get(method), method == HOUGH_FOREST)
            for method, figures in PUBLISHED.items()
        ]
        rows += [Comparison(name, SMART_HOME, *PAPER_ROWS[column]), Comparison(name, SMART_HOME, methods.OURS)]
    rows = measure_rows(bench, rows)
    blocks: list[Block] = [
        "The splits of Table II, with bone lengths kept and the action unknown. The paper gives no settings for the "
        "other classifiers, so ours need not match theirs. The Hough forest holds the best published figures.",
        comparison_table("Tables III and IV", rows),
    ]
    return Finding(blocks, {"rows": rows})


def _measure(bench: Bench, dataset: Dataset) -> dict[str, Estimate]:
    features = Features.of(joint_positions(dataset.clips, methods.GESTURE_POSES, "both"))
    splits = bench.over_splits(_classify, features, dataset, description=f"Baselines on {dataset.name}")
    return {method: pooled_rate(dataset, [split[method] for split in splits]) for method in CLASSIFIERS}


def _classify(features: Features, dataset: Dataset, seed: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    split = paper_split(dataset, seed)
    truth = dataset.people[split.probes]
    return {
        method: (split.probes, classify(features, dataset.people, split) == truth)
        for method, classify in CLASSIFIERS.items()
    }
