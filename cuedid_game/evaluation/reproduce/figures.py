"""Figs. 4, 7e and 8: what gestures look like, which limb meets a cue, and what several instances add."""

from collections import Counter, defaultdict
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy.special import log_expit
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.public import MSRC12
from cuedid_game.evaluation.metrics import Band, band, ranks
from cuedid_game.evaluation.plots import COLOURS, MARKERS, as_percent, legend, name_ticks, panels, plot_band
from cuedid_game.evaluation.report import Block, Plot, Table
from cuedid_game.evaluation.reproduce import inputs as methods
from cuedid_game.evaluation.reproduce.inputs import GESTURE_POSES, METHODS, Inputs, Measurement, NotRunError
from cuedid_game.evaluation.runner import Fold, Results
from cuedid_game.evaluation.splits import Split, group_rows, random_split
from cuedid_game.recognition.paper.poses import joint_positions
from cuedid_game.recognition.style.features import response_features
from cuedid_game.skeleton import Limb

GESTURES, N_PEOPLE = ("lift arms", "duck"), 3
HATCHES = ("", "////", "", "////", "")
SET_SIZE = 6
ONE_ACTION, BEST_ACTION = "One action", "One action, the best"
MIXED_ACTIONS, BEST_ACTIONS = "Different actions", "Different actions, the best"
PUBLISHED_CROSSING = 3

Scores = dict[tuple[int, str], np.ndarray]
"""For a person's column and an action: the log posteriors (probes, people) of their probes, in random order."""
Clouds = dict[str, dict[str, np.ndarray]]
"""Points (instances, 2), by panel and person."""


def scatter(inputs: Inputs) -> Measurement:
    dataset = inputs.dataset(MSRC12)
    people = np.random.default_rng(inputs.seed).permutation(np.unique(dataset.people))[:N_PEOPLE]
    clouds: Clouds = {}
    for method, describe in (("Paper", _paper_vectors), ("Ours", _our_vectors)):
        for gesture in GESTURES:
            shown = dataset.take((dataset.cues == gesture) & np.isin(dataset.people, people))
            points = PCA(2, svd_solver="full").fit_transform(describe(shown))
            clouds[f"{method}: {gesture}"] = {str(person): points[shown.people == person] for person in sorted(people)}
    caption = (
        "Fig. 4. Three people of MSRC-12, drawn at random: the paper does not say which it shows. Above, its joint "
        "positions, with bone lengths kept. Below, our standardised motion features, without them."
    )
    return Measurement([Plot("fig4-scatter", partial(_draw_scatter, clouds), caption)], {"points": clouds})


def _paper_vectors(dataset: Dataset) -> np.ndarray:
    return joint_positions(dataset.clips, GESTURE_POSES, "both").reshape(len(dataset), -1)


def _our_vectors(dataset: Dataset) -> np.ndarray:
    return StandardScaler().fit_transform(np.nan_to_num(response_features(dataset.clips, "motion")))


def _draw_scatter(clouds: Clouds) -> Figure:
    figure, grid = panels(len(GESTURES), len(clouds) // len(GESTURES), inches=(3.5, 2.3))
    for axes, (title, by_person) in zip(grid, clouds.items(), strict=True):
        for index, (person, points) in enumerate(by_person.items()):
            axes.plot(*points.T, MARKERS[index], color=COLOURS[index], alpha=0.8, label=person)
        axes.set(title=title, xlabel="First component", ylabel="Second component")
    legend(figure, grid[0])
    return figure


def limbs(inputs: Inputs) -> Measurement:
    store = inputs.store
    if store is None or not any(clip.hit for clip in store.clips):
        raise NotRunError("It needs recordings of the game. Enrol someone, or give another store with --data.")
    hits = Counter((str(cue), clip.hit.limb) for cue, clip in zip(store.cues, store.clips, strict=True) if clip.hit)
    counts = {cue: np.array([hits[cue, limb] for limb in Limb]) for cue, _ in hits}
    counts = dict(sorted(counts.items(), key=lambda item: (_leg_share(item[1]), item[0])))
    shares = {cue: row / row.sum() for cue, row in counts.items()}
    people = f"{store.name}: {len(set(store.people))} {store.origin} people, {hits.total():,} hits"
    rows = [[cue, *(f"{share:.0%}" for share in shares[cue]), row.sum()] for cue, row in counts.items()]
    blocks: list[Block] = [
        f"{people}. In the paper, seven cues are mostly met with an arm and eight with a leg.",
        Table("Fig. 7e: p(limb | cue)", ["Cue", *map(_limb_name, Limb), "Hits"], rows),
        Plot(
            "fig7e-limbs",
            partial(_draw_limbs, shares, people),
            "Fig. 7e. The cues most often met with an arm come first.",
        ),
    ]
    by_limb = {cue: dict(zip(Limb, row.tolist(), strict=True)) for cue, row in counts.items()}
    return Measurement(blocks, {"origin": store.origin, "hits": by_limb})


def _leg_share(counts: np.ndarray) -> float:
    return float(counts[[limb in (Limb.LEFT_LEG, Limb.RIGHT_LEG) for limb in Limb]].sum() / counts.sum())


def _limb_name(limb: Limb) -> str:
    return limb.replace("-", " ").capitalize()


def _draw_limbs(shares: dict[str, np.ndarray], title: str) -> Figure:
    figure, (axes,) = panels(inches=(5.5, 1.2 + 0.18 * len(shares)))
    widths = np.array(list(shares.values())).T
    for limb, width, end, colour, hatch in zip(Limb, widths, widths.cumsum(axis=0), COLOURS, HATCHES, strict=False):
        axes.barh(
            range(len(shares)), width, left=end - width, label=_limb_name(limb), fc=colour, ec="white", hatch=hatch
        )
    name_ticks(axes.yaxis, list(shares))
    axes.set(title=title, xlabel="p(limb | cue)", xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5))
    axes.grid(False)
    as_percent(axes.xaxis)
    figure.legend(loc="outside lower center", ncols=len(Limb), handlelength=1.2)
    return figure


def sets(inputs: Inputs) -> Measurement:
    dataset = inputs.dataset(MSRC12)
    folds = [Fold(_six_probes_a_cue(dataset, seed), seed) for seed in inputs.seeds]
    results = inputs.run({name: METHODS[name] for name in (methods.PYRAMID_L2, methods.OURS)}, dataset, folds)
    bands = {name: _summarise(_log_posteriors(dataset, each), inputs.seed) for name, each in results.items()}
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
        Plot(
            "fig8-sets", partial(_draw_sets, bands), "Fig. 8. With 95% intervals. The two panels have different scales."
        ),
    ]
    return Measurement(blocks, {"accuracy": bands, "crossing": crossings})


def _six_probes_a_cue(dataset: Dataset, seed: int) -> Split:
    split = random_split(dataset, per_cue=1, seed=seed)
    groups = group_rows(np.random.default_rng(seed).permutation(split.probes), dataset.people, dataset.cues)
    return Split(split.enrolled, np.concatenate([group[:SET_SIZE] for group in groups]))


def _log_posteriors(dataset: Dataset, results: Results) -> list[Scores]:
    """One entry a split."""
    posteriors, probes = log_expit(results.scores.to_numpy()), results.probes
    columns, cues = results.scores.columns.get_indexer(probes.person), dataset.cues[probes["clip"]]
    return [
        {(columns[rows[0]], str(cues[rows[0]])): posteriors[rows] for rows in group_rows(split, columns, cues)}
        for split in probes.groupby("split").indices.values()
    ]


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


def _draw_sets(bands: dict[str, dict[str, Band]]) -> Figure:
    figure, row = panels(len(bands))
    for axes, (method, curves) in zip(row, bands.items(), strict=True):
        for index, (kind, curve) in enumerate(curves.items()):
            plot_band(axes, np.arange(1, SET_SIZE + 1), curve, kind, index)
        axes.set(title=method, xlabel="Instances in the set", ylabel="Named rightly", ylim=(None, 1))
        as_percent(axes.yaxis)
    legend(figure, row[0])
    return figure
