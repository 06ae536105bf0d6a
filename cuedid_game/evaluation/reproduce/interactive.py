"""Figs. 9 to 11: whole identifications, among real people or a crowd grown with virtual ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import comb

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import auc, roc_curve

from cuedid_game.evaluation import rates
from cuedid_game.evaluation.datasets.dataset import Dataset, Instance
from cuedid_game.evaluation.datasets.public import MSRC12
from cuedid_game.evaluation.metrics import Band, band
from cuedid_game.evaluation.plots import GREY, STRATEGIES, as_percent, panels, plot_band, series
from cuedid_game.evaluation.report import Block, Note, Plot, Table
from cuedid_game.evaluation.reproduce import inputs as methods
from cuedid_game.evaluation.reproduce.inputs import METHODS, Inputs, Measurement, enrolled_per_cue, paper_split
from cuedid_game.evaluation.runner import Fold, Play
from cuedid_game.evaluation.splits import Split, hold_out_strangers
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.paper.virtual import blend_responses, draw_virtual_people

N_CUES = 10
GAMES_A_SPLIT = 3
GAMES_A_STRANGER = 5
GROWN_SPLITS = 2
VIRTUAL_PROBES_PER_CUE = 3
PAPER_PEOPLE, PAPER_CROWD = 22, 170
ENROLLED_SHARE = 0.76
"""22 of MSRC-12's 29."""

STAND_IN = Note(
    "The paper's figure is of its own CuedId data set, which is not public. MSRC-12 stands in for it, as does your "
    "store if three people in it have played twice, so the published figures are no like-for-like comparison. "
    "Virtual people are blends of two enrolled ones and support no claim about real crowds."
)

IN_FIGURE_9 = (methods.BY_CUE, methods.BY_LIMB, methods.OURS_MOTION)
IN_FIGURE_10 = (methods.FLAT_SPHERE, methods.BY_CUE, methods.OURS_MOTION)
MEASURES = {"true_probability": "True person's probability", "hit": "Named rightly"}
PUBLISHED_CUES, PUBLISHED_PROBABILITY = 3, 0.82
LEVELS = (0.8, 0.9)
COLUMNS = ["People", "Method", "Cues", "Belief at 1", "at 3", "Right at 1", "at 3", "Cues to 80%", "to 90%"]
PUBLISHED_IN_FIGURE_9 = [
    ["CuedId: 22 real", "Published", "Information gain", "", "", "", "", 4.5, 7],
    ["CuedId: 22 real", "Published", "Random", "", "", "", "", "", 9],
    ["CuedId: 22 real + 148 virtual", "Published", "Information gain", "", "", "", "", 13, ""],
]
IN_FIGURE_11 = (methods.BY_CUE, methods.OURS_MOTION)
BUDGETS = (1, 3, 7)

Curves = dict[str, dict[str, dict[str, Band]]]
"""By method, strategy and measure."""
Rocs = dict[tuple[str, str], list[tuple[np.ndarray, np.ndarray]]]
"""By method and strategy: the false and true rates after each of `BUDGETS`."""


@dataclass(frozen=True)
class StandIn:
    """``n_real`` of a data set's people enrol, with ``n_virtual`` blends of them. The others play as strangers."""

    dataset: Dataset
    n_real: int
    n_virtual: int = 0

    @property
    def label(self) -> str:
        virtual = f" + {self.n_virtual} virtual" if self.n_virtual else ""
        return f"{self.dataset.name}: {self.n_real} {self.dataset.origin}{virtual}"


def interactive(inputs: Inputs) -> Measurement:
    crowds = stand_ins(inputs)
    blocks: list[Block] = [
        f"Bone lengths removed, on the paper's random splits, with {GAMES_A_SPLIT} games a person and split (one in a "
        "grown crowd) and no response used twice in a game. Belief is the mean probability of the true person. Ours "
        "also keeps some probability for a stranger, which the paper's method does not. The paper leaves the "
        "dimension of its density's sphere open; it is 15 here unless stated, and sets how sure the belief is."
    ]
    figures = {}
    if inputs.has(MSRC12):
        everyone = StandIn(inputs.dataset(MSRC12), len(set(inputs.dataset(MSRC12).people)))
        figures[everyone.label] = found = _measure(inputs, everyone, IN_FIGURE_10)
        published = [MSRC12, "Published", "Information gain", "", f"{PUBLISHED_PROBABILITY:.0%}", "", "", "", ""]
        figure = partial(_draw_curves, found, everyone.label, marks_published=True)
        blocks += [
            Table("Fig. 10", COLUMNS, [published, *_rows(everyone, found)], n_labels=3),
            Plot("fig10-msrc12", figure, f"Fig. 10. {everyone.label} people, with 95% intervals."),
        ]
    rows, plots = list(PUBLISHED_IN_FIGURE_9), []
    for number, crowd in enumerate(crowds, 1):
        figures[crowd.label] = found = _measure(inputs, crowd, IN_FIGURE_9)
        rows += _rows(crowd, found)
        figure = partial(_draw_curves, found, crowd.label)
        plots.append(Plot(f"fig9-crowd{number}", figure, f"Fig. 9. {crowd.label} people, with 95% intervals."))
    return Measurement([*blocks, STAND_IN, Table("Fig. 9", COLUMNS, rows, n_labels=3), *plots], figures)


def open_set(inputs: Inputs) -> Measurement:
    figures, rows, plots = [], [], []
    for number, crowd in enumerate(stand_ins(inputs), 1):
        rocs: Rocs = {}
        for (method, strategy), games in _play(inputs, crowd, IN_FIGURE_11).items():
            scores = pd.DataFrame(rates.curves(games, "best_log_odds")).reindex(columns=range(N_CUES)).ffill(axis=1)
            rocs[method, strategy] = [roc_curve(~games.is_stranger, scores[budget - 1])[:2] for budget in BUDGETS]
            areas, named = [auc(*curve) for curve in rocs[method, strategy]], rates.verdicts(games).strangers_named
            labels = {"people": crowd.label, "method": method, "strategy": STRATEGIES[strategy]}
            figures.append({**labels, "areas": dict(zip(BUDGETS, areas, strict=True)), "strangers_named": named})
            rows.append([*labels.values(), *(f"{area:.3f}" for area in areas), named.percent()])
        draw = partial(_draw_rocs, rocs, crowd.label)
        plots.append(Plot(f"fig11-crowd{number}", draw, f"Fig. 11. {crowd.label} people."))
    columns = ["People", "Method", "Cues", "Area at 1", "at 3", "at 7", "Strangers named (95% interval)"]
    blocks: list[Block] = [
        "The games of Fig. 9, which the people who were not enrolled also played. The score is the probability of "
        "the likeliest enrolled person after at most so many cues. The paper prints curves but no areas. A stranger is "
        f"named if the verdict within {N_CUES} cues is 'known', which the paper's closed-set method always gives.",
        STAND_IN,
        Table("Fig. 11: the area under the ROC curve", columns, rows, n_labels=3),
    ]
    return Measurement([*blocks, *plots], {"rows": figures})


def stand_ins(inputs: Inputs) -> list[StandIn]:
    """For each data set, its own people and then the same grown towards 170."""
    datasets = [inputs.returning_players] if inputs.returning_players else []
    if inputs.has(MSRC12) or not datasets:
        datasets.insert(0, inputs.dataset(MSRC12))
    return [crowd for dataset in datasets for crowd in _crowds(dataset)]


def _crowds(dataset: Dataset) -> list[StandIn]:
    n_real = min(PAPER_PEOPLE, int(ENROLLED_SHARE * len(set(dataset.people))))
    n_virtual = min(PAPER_CROWD - n_real, comb(n_real, 2))
    return [StandIn(dataset, n_real, n_added) for n_added in (0, n_virtual)]


def gather(crowd: StandIn, seed: int) -> tuple[Dataset, Split]:
    """The crowd's clips, and their split. No probe is blended into the gallery, and no stranger into anyone."""
    dataset, random = crowd.dataset, np.random.default_rng(seed)
    split = hold_out_strangers(dataset, paper_split(dataset, seed), crowd.n_real, seed)
    gallery, probes = dataset.take(split.enrolled), dataset.take(split.probes)
    virtual = draw_virtual_people(gallery.people.tolist(), crowd.n_virtual, random)

    def grow(real: Dataset, per_cue: int) -> list[Instance]:
        blends = blend_responses(virtual, real.clips, real.people.tolist(), real.cues.tolist(), per_cue, random)
        rows = [*zip(real.clips, real.people, real.cues, real.visits, strict=True)]
        return [Instance(*row) for row in rows + [(*row, row[2]) for row in zip(*blends, strict=True)]]

    enrolled = grow(gallery, enrolled_per_cue(dataset))
    # The paper draws each response from all of a player's probes, whatever their visit.
    probed = [row._replace(visit=row.cue) for row in grow(probes, VIRTUAL_PROBES_PER_CUE)]
    rows = np.arange(len(enrolled) + len(probed))
    return Dataset.of(dataset.name, enrolled + probed), Split(rows[: len(enrolled)], rows[len(enrolled) :])


def _play(inputs: Inputs, crowd: StandIn, names: Sequence[str]) -> dict[tuple[str, str], pd.DataFrame]:
    """The games of each method and strategy. Those that an earlier figure played are not played again."""
    known = inputs.shared.setdefault(crowd, {})
    if new := {name: METHODS[name] for name in names if name not in known}:
        n_games, seeds = (1, inputs.seeds[:GROWN_SPLITS]) if crowd.n_virtual else (GAMES_A_SPLIT, inputs.seeds)
        # Each split has its own virtual people, so their clips are laid end to end.
        clips: list[Instance] = []
        folds = []
        for seed in seeds:
            dataset, split = gather(crowd, seed)
            # The paper's method gives its name at the cue limit, so that must come before anyone's responses run out.
            n_cues = min(N_CUES, *np.unique_counts(dataset.people[split.probes]).counts)
            plays = [Play(strategy, n_games, GAMES_A_STRANGER, n_cues, stop_at_verdict=False) for strategy in Strategy]
            folds.append(Fold(Split(split.enrolled + len(clips), split.probes + len(clips)), seed, plays, False))
            clips += map(Instance, dataset.clips, dataset.people, dataset.cues, dataset.visits)
        known |= inputs.run(new, Dataset.of(crowd.label, clips), folds)
    return {(name, str(each)): games for name in names for each, games in known[name].games.groupby("strategy")}


def _measure(inputs: Inputs, crowd: StandIn, names: Sequence[str]) -> Curves:
    found: Curves = {name: {} for name in names}
    for (name, strategy), games in _play(inputs, crowd, names).items():
        enrolled = games[~games.is_stranger]
        found[name][strategy] = {each: band(rates.curves(enrolled, each), enrolled.person) for each in MEASURES}
    return found


def _rows(crowd: StandIn, found: Curves) -> list[list]:
    return [
        [
            crowd.label,
            method,
            STRATEGIES[strategy],
            *(_after(bands[measure].mean, n_cues) for measure in MEASURES for n_cues in (1, PUBLISHED_CUES)),
            *(_cues_to_reach(bands["true_probability"].mean, level) for level in LEVELS),
        ]
        for method, by_strategy in found.items()
        for strategy, bands in by_strategy.items()
    ]


def _after(curve: np.ndarray, n_cues: int) -> str:
    return f"{curve[n_cues - 1]:.1%}" if n_cues <= len(curve) else "no data"


def _cues_to_reach(belief: np.ndarray, level: float) -> int | str:
    return int((belief >= level).argmax()) + 1 if belief.max() >= level else f"over {len(belief)}"


def _draw_curves(found: Curves, people: str, marks_published: bool = False) -> Figure:
    figure, grid = panels(len(found), len(MEASURES), inches=(2.6, 2.0), sharex=True, sharey="row")
    figure.suptitle(f"{people} people enrolled", fontsize=9)
    steps = np.arange(1, N_CUES + 1)
    for row, (measure, label) in enumerate(MEASURES.items()):
        for column, (method, by_strategy) in enumerate(found.items()):
            axes = grid[row * len(found) + column]
            for index, (strategy, bands) in enumerate(by_strategy.items()):
                plot_band(axes, steps[: len(bands[measure].mean)], bands[measure], STRATEGIES[strategy], index)
            axes.set(title=method if row == 0 else "", xlabel="Cues shown", ylabel=label, xticks=steps)
            axes.label_outer()
            as_percent(axes.yaxis)
        axes.set_ylim(top=1)
    if marks_published:
        grid[0].plot(PUBLISHED_CUES, PUBLISHED_PROBABILITY, "*", color=GREY, markersize=9, label="Published")
    grid[0].legend(loc="lower right")
    return figure


def _draw_rocs(rocs: Rocs, people: str) -> Figure:
    figure, grid = panels(len(Strategy), len(IN_FIGURE_11), inches=(3.5, 2.2), sharex=True, sharey=True)
    figure.suptitle(f"{people} people enrolled", fontsize=9)
    for axes, ((method, strategy), by_budget) in zip(grid, rocs.items(), strict=True):
        for index, (budget, curve) in enumerate(zip(BUDGETS, by_budget, strict=True)):
            label = f"{budget} {'cue' if budget == 1 else 'cues'} (area {auc(*curve):.3f})"
            axes.plot(*curve, label=label, clip_on=False, **series(index, markers=False))
        title = f"{method}; {STRATEGIES[strategy].lower()}"
        axes.set(title=title, xlabel="Strangers accepted", ylabel="Enrolled accepted", xlim=(0, 1), ylim=(0, 1))
        axes.label_outer()
        axes.legend(loc="lower right")
        as_percent(axes.xaxis)
        as_percent(axes.yaxis)
    return figure
