"""Section 6.2.4 and Fig. 11: is the player enrolled at all?"""

import numpy as np
from matplotlib.figure import Figure

from cuedid_game.evaluation.games import Game, curves
from cuedid_game.evaluation.metrics import Estimate, Roc, rate, roc
from cuedid_game.evaluation.report.document import Block, Plot, Table
from cuedid_game.evaluation.report.style import as_percent, panels, series, styled
from cuedid_game.evaluation.reproduce import methods
from cuedid_game.evaluation.reproduce.bench import Bench, Finding
from cuedid_game.evaluation.reproduce.crowds import STAND_IN, stand_ins
from cuedid_game.evaluation.reproduce.trials import N_CUES, play_all
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.verdict import Outcome

TITLE = "Strangers (Fig. 11)"

COMPARED = (methods.BY_CUE, methods.OURS_MOTION)
BUDGETS = (1, 3, 7)
COLUMNS = ["People", "Method", "Cues", "Area at 1", "at 3", "at 7", "Strangers named (95% interval)"]

Rocs = dict[tuple[str, Strategy], list[Roc]]


def run(bench: Bench) -> Finding:
    figures, rows, plots = [], [], []
    for number, crowd in enumerate(stand_ins(bench), 1):
        rocs: Rocs = {}
        for (method, strategy), games in play_all(bench, crowd, COMPARED).items():
            rocs[method, strategy] = _rocs(games)
            areas, named = [curve.area for curve in rocs[method, strategy]], _strangers_named(games)
            labels = {"people": crowd.label, "method": method, "strategy": methods.STRATEGY_NAMES[strategy]}
            figures.append({**labels, "areas": dict(zip(BUDGETS, areas, strict=True)), "strangers_named": named})
            rows.append([*labels.values(), *(f"{area:.3f}" for area in areas), named.percent()])
        plots.append(Plot(f"fig11-crowd{number}", _draw(rocs, crowd.label), f"Fig. 11. {crowd.label} people."))
    blocks: list[Block] = [
        "The games of Fig. 9, which the people who were not enrolled also played. The score is the probability of "
        "the likeliest enrolled person after a number of cues. The paper prints curves but no areas. A stranger is "
        f"named if the verdict within {N_CUES} cues is 'known', which the paper's closed-set method always gives.",
        STAND_IN,
        Table("Fig. 11: the area under the ROC curve", COLUMNS, rows, n_labels=3),
    ]
    return Finding([*blocks, *plots], {"rows": figures})


def _rocs(games: list[Game]) -> list[Roc]:
    scores, _ = curves(games, "best_probability")
    is_enrolled = np.array([not game.is_stranger for game in games])
    return [roc(scores[:, budget - 1], is_enrolled) for budget in BUDGETS]


def _strangers_named(games: list[Game]) -> Estimate:
    strangers = [game for game in games if game.is_stranger]
    return rate([game.verdict.outcome == Outcome.KNOWN for game in strangers], [game.person for game in strangers])


@styled
def _draw(rocs: Rocs, people: str) -> Figure:
    figure, grid = panels(len(Strategy), len(COMPARED), inches=(3.5, 2.2), sharex=True, sharey=True)
    figure.suptitle(f"{people} people enrolled", fontsize=9)
    for axes, ((method, strategy), by_budget) in zip(grid, rocs.items(), strict=True):
        for index, (budget, curve) in enumerate(zip(BUDGETS, by_budget, strict=True)):
            label = f"{budget} {'cue' if budget == 1 else 'cues'} (area {curve.area:.3f})"
            axes.plot(curve.false_rate, curve.true_rate, label=label, clip_on=False, **series(index, markers=False))
        title = f"{method}; {methods.STRATEGY_NAMES[strategy].lower()}"
        axes.set(title=title, xlabel="Strangers accepted", ylabel="Enrolled accepted", xlim=(0, 1), ylim=(0, 1))
        axes.label_outer()
        axes.legend(loc="lower right")
        as_percent(axes.xaxis)
        as_percent(axes.yaxis)
    return figure
