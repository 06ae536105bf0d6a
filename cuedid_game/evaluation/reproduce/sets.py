"""Section 6.1.5 and Fig. 8: several instances of one action, against one instance each of several."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.metrics import Band, band, ranks
from cuedid_game.evaluation.report.document import Block, Plot, Table
from cuedid_game.evaluation.report.style import as_percent, panels, plot_band, styled
from cuedid_game.evaluation.reproduce import methods
from cuedid_game.evaluation.reproduce.bench import MSRC12, Bench, Finding, describe_once, enrol
from cuedid_game.evaluation.splits import group_rows, random_split
from cuedid_game.recognition.information import TINY

TITLE = "Homogeneous and heterogeneous sets (Fig. 8)"

COMPARED = (methods.PYRAMID_L2, methods.OURS)
SET_SIZE = 6
ONE_ACTION, BEST_ACTION = "One action", "One action, the best"
MIXED_ACTIONS, BEST_ACTIONS = "Different actions", "Different actions, the best"
PUBLISHED_CROSSING = 3

Scores = dict[tuple[int, str], np.ndarray]
"""For a person's column and an action: the log posteriors (probes, people) of their probes, in random order."""


def run(bench: Bench) -> Finding:
    dataset = bench.dataset(MSRC12)
    describe_once([methods.METHODS[method] for method in COMPARED], dataset)
    splits = bench.over_splits(_test_split, dataset, description="Sets of instances")
    bands = {method: _summarise([split[method] for split in splits], bench.seed) for method in COMPARED}
    crossings = {method: _crossing(curves) for method, curves in bands.items()}
    rows = [
        [method, kind, *(f"{share:.1%}" for share in curve.mean)]
        for method, curves in bands.items()
        for kind, curve in curves.items()
    ]
    blocks: list[Block] = [
        "MSRC-12, with one enrolled instance of each person and action, the actions given and bone lengths kept. A "
        "set's posterior is the product of its instances' (Eq. 1). As in the paper, the best actions are picked by "
        "their results, so those curves are upper bounds.",
        Table(
            "Fig. 8: right names by the size of the set", ["Method", "Set", *map(str, range(1, SET_SIZE + 1))], rows, 2
        ),
        Table(
            "The size from which different actions do at least as well as the best single one",
            ["Method", "Size"],
            [["Published", PUBLISHED_CROSSING], *([method, size or "never"] for method, size in crossings.items())],
        ),
        Plot("fig8-sets", _draw(bands), "Fig. 8. With 95% intervals. The two panels have different scales."),
    ]
    return Finding(blocks, {"accuracy": bands, "crossing": crossings})


def _test_split(dataset: Dataset, seed: int) -> dict[str, Scores]:
    split = random_split(dataset, per_cue=1, seed=seed)
    groups = group_rows(np.random.default_rng(seed).permutation(split.probes), dataset.people, dataset.cues)
    scores: dict[str, Scores] = {}
    for method in COMPARED:
        model = enrol(methods.METHODS[method], dataset.take(split.enrolled))
        probes = dataset.take(np.concatenate([group[:SET_SIZE] for group in groups]))
        posteriors = np.log(model.predict_proba(probes.clips, probes.cues) + TINY)
        columns = np.searchsorted(model.classes_, probes.people)
        scores[method] = {
            (int(columns[rows[0]]), str(probes.cues[rows[0]])): posteriors[rows]
            for rows in group_rows(np.arange(len(probes)), columns, probes.cues)
        }
    return scores


def _summarise(splits: list[Scores], seed: int) -> dict[str, Band]:
    by_action: dict[str, list[tuple[np.ndarray, int]]] = defaultdict(list)
    for scores in splits:
        for (person, action), instances in scores.items():
            if len(instances) == SET_SIZE:
                by_action[action] += [_is_right(np.roll(instances, turn, 0), person) for turn in range(SET_SIZE)]
    singles = {action: _band(tests) for action, tests in by_action.items()}
    ranked = sorted(singles, key=lambda action: -singles[action].mean[0])
    each = np.array(list(singles.values()))
    random = np.random.default_rng(seed)
    orders = [[first, *random.permutation([action for action in ranked if action != first])] for first in ranked]
    return {
        ONE_ACTION: _band([test for tests in by_action.values() for test in tests]),
        BEST_ACTION: Band(*each[each[:, 0].argmax(axis=0), :, np.arange(SET_SIZE)].T),
        MIXED_ACTIONS: _mixed(splits, orders),
        BEST_ACTIONS: _mixed(splits, [ranked] * SET_SIZE),
    }


def _mixed(splits: list[Scores], orders: list[list[str]]) -> Band:
    """Each person is tested once for each order of actions, on other instances while they last."""
    tests = []
    for scores in splits:
        for person in {person for person, _ in scores}:
            for turn, order in enumerate(orders):
                groups = [scores[person, action] for action in order if (person, action) in scores][:SET_SIZE]
                if len(groups) == SET_SIZE:
                    tests.append(_is_right(np.array([group[turn % len(group)] for group in groups]), person))
    return _band(tests)


def _is_right(instances: np.ndarray, person: int) -> tuple[np.ndarray, int]:
    """Whether the first 1, 2, ... ``instances`` together name ``person``."""
    return ranks(instances.cumsum(axis=0), np.full(len(instances), person)) == 1, person


def _band(tests: list[tuple[np.ndarray, int]]) -> Band:
    return band(*zip(*tests, strict=True))


def _crossing(curves: dict[str, Band]) -> int | None:
    is_ahead = curves[MIXED_ACTIONS].mean >= curves[BEST_ACTION].mean
    return int(is_ahead.argmax()) + 1 if is_ahead.any() else None


@styled
def _draw(bands: dict[str, dict[str, Band]]) -> Figure:
    figure, row = panels(len(bands))
    for axes, (method, curves) in zip(row, bands.items(), strict=True):
        for index, (kind, curve) in enumerate(curves.items()):
            plot_band(axes, np.arange(1, SET_SIZE + 1), curve, kind, index)
        axes.set(title=method, xlabel="Instances in the set", ylabel="Named rightly", ylim=(None, 1))
        as_percent(axes.yaxis)
    row[0].legend(loc="lower right")
    return figure
