"""How often one response names the right person, with the action given (Login) or unknown (Smart home)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.metrics import Estimate, ranks
from cuedid_game.evaluation.reproduce.bench import Bench, describe_once, enrol, paper_split
from cuedid_game.evaluation.reproduce.comparison import LOGIN, SMART_HOME, Comparison, pooled_rate
from cuedid_game.evaluation.reproduce.methods import METHODS
from cuedid_game.evaluation.splits import Split

Case = tuple[str, str]
"""A method and a scenario."""
Outcomes = dict[Case, tuple[np.ndarray, np.ndarray]]


def measure_rows(bench: Bench, rows: Sequence[Comparison]) -> list[Comparison]:
    """``rows`` with the accuracy of each recogniser on each data set that is at hand."""
    measured: dict[str, dict[Case, Estimate]] = {}
    for name in dict.fromkeys(row.dataset for row in rows if bench.has(row.dataset)):
        cases = [(row.method, row.scenario) for row in rows if row.dataset == name and row.method in METHODS]
        measured[name] = accuracies(bench, bench.dataset(name), cases)
    return [
        replace(row, measured=measured.get(row.dataset, {}).get((row.method, row.scenario), row.measured))
        for row in rows
    ]


def accuracies(bench: Bench, dataset: Dataset, cases: Sequence[Case]) -> dict[Case, Estimate]:
    """Over the paper's random splits. A case that an earlier table measured is not run again."""
    known = bench.shared.setdefault(("accuracies", dataset), {})
    if new := [case for case in dict.fromkeys(cases) if case not in known]:
        describe_once([METHODS[method] for method in dict(new)], dataset)
        splits = bench.over_splits(_score_random_split, dataset, new, description=f"Splits of {dataset.name}")
        known |= {case: pooled_rate(dataset, [split[case] for split in splits]) for case in new}
    return known


def score_split(dataset: Dataset, cases: Sequence[Case], split: Split) -> Outcomes:
    """For each case, the probes' rows and whether each was named rightly. A tie is a miss."""
    gallery, probes = dataset.take(split.enrolled), dataset.take(split.probes)
    models = {method: enrol(METHODS[method], gallery) for method in dict(cases)}
    outcomes = {}
    for method, scenario in cases:
        posteriors = models[method].predict_proba(probes.clips, {LOGIN: probes.cues, SMART_HOME: None}[scenario])
        truth = np.searchsorted(models[method].classes_, probes.people)
        outcomes[method, scenario] = split.probes, ranks(posteriors, truth) == 1
    return outcomes


def _score_random_split(dataset: Dataset, cases: Sequence[Case], seed: int) -> Outcomes:
    return score_split(dataset, cases, paper_split(dataset, seed))
