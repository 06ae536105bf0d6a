"""Figs. 9 and 10: cues chosen for their information gain, against random ones."""

import numpy as np
from matplotlib.figure import Figure

from cuedid_game.evaluation.games import curves
from cuedid_game.evaluation.metrics import Band, band
from cuedid_game.evaluation.report.document import Block, Plot, Table
from cuedid_game.evaluation.report.style import GREY, as_percent, panels, plot_band, styled
from cuedid_game.evaluation.reproduce import methods
from cuedid_game.evaluation.reproduce.bench import MSRC12, Bench, Finding
from cuedid_game.evaluation.reproduce.crowds import STAND_IN, stand_ins
from cuedid_game.evaluation.reproduce.trials import GAMES_A_SPLIT, N_CUES, Crowd, play_all
from cuedid_game.recognition.identification import Strategy

TITLE = "Information gain against random cues (Figs. 9 and 10)"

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

Curves = dict[str, dict[Strategy, dict[str, Band]]]
"""By method, strategy and measure."""


def run(bench: Bench) -> Finding:
    crowds = stand_ins(bench)
    blocks: list[Block] = [
        f"Bone lengths removed, on the paper's random splits, with {GAMES_A_SPLIT} games a person and split (one in a "
        "grown crowd) and no response used twice in a game. Belief is the mean probability of the true person. Ours "
        "also keeps some probability for a stranger, which the paper's method does not. The paper leaves the "
        "dimension of its density's sphere open; it is 15 here unless stated, and sets how sure the belief is."
    ]
    figures = {}
    if bench.has(MSRC12):
        everyone = Crowd(bench.dataset(MSRC12), len(set(bench.dataset(MSRC12).people)))
        figures[everyone.label] = found = _measure(bench, everyone, IN_FIGURE_10)
        published = [MSRC12, "Published", "Information gain", "", f"{PUBLISHED_PROBABILITY:.0%}", "", "", "", ""]
        figure = _draw(found, everyone.label, marks_published=True)
        blocks += [
            Table("Fig. 10", COLUMNS, [published, *_rows(everyone, found)], n_labels=3),
            Plot("fig10-msrc12", figure, f"Fig. 10. {everyone.label} people, with 95% intervals."),
        ]
    rows, plots = list(PUBLISHED_IN_FIGURE_9), []
    for number, crowd in enumerate(crowds, 1):
        figures[crowd.label] = found = _measure(bench, crowd, IN_FIGURE_9)
        rows += _rows(crowd, found)
        figure = _draw(found, crowd.label)
        plots.append(Plot(f"fig9-crowd{number}", figure, f"Fig. 9. {crowd.label} people, with 95% intervals."))
    return Finding([*blocks, STAND_IN, Table("Fig. 9", COLUMNS, rows, n_labels=3), *plots], figures)


def _measure(bench: Bench, crowd: Crowd, compared: tuple[str, ...]) -> Curves:
    found: Curves = {method: {} for method in compared}
    for (method, strategy), games in play_all(bench, crowd, compared).items():
        enrolled = [game for game in games if not game.is_stranger]
        found[method][strategy] = {measure: band(*curves(enrolled, measure)) for measure in MEASURES}
    return found


def _rows(crowd: Crowd, found: Curves) -> list[list]:
    return [
        [
            crowd.label,
            method,
            methods.STRATEGY_NAMES[strategy],
            *(f"{bands[measure].mean[n_cues - 1]:.1%}" for measure in MEASURES for n_cues in (1, PUBLISHED_CUES)),
            *(_cues_to_reach(bands["true_probability"].mean, level) for level in LEVELS),
        ]
        for method, by_strategy in found.items()
        for strategy, bands in by_strategy.items()
    ]


def _cues_to_reach(belief: np.ndarray, level: float) -> int | str:
    return int((belief >= level).argmax()) + 1 if belief.max() >= level else f"over {N_CUES}"


@styled
def _draw(found: Curves, people: str, marks_published: bool = False) -> Figure:
    figure, grid = panels(len(found), len(MEASURES), inches=(2.6, 2.0), sharex=True, sharey="row")
    figure.suptitle(f"{people} people enrolled", fontsize=9)
    steps = np.arange(1, N_CUES + 1)
    for row, (measure, label) in enumerate(MEASURES.items()):
        for column, (method, by_strategy) in enumerate(found.items()):
            axes = grid[row * len(found) + column]
            for index, (strategy, bands) in enumerate(by_strategy.items()):
                plot_band(axes, steps, bands[measure], methods.STRATEGY_NAMES[strategy], index)
            axes.set(title=method if row == 0 else "", xlabel="Cues shown", ylabel=label, xticks=steps)
            axes.label_outer()
            as_percent(axes.yaxis)
        axes.set_ylim(top=1)
    if marks_published:
        grid[0].plot(PUBLISHED_CUES, PUBLISHED_PROBABILITY, "*", color=GREY, markersize=9, label="Published")
    grid[0].legend(loc="lower right")
    return figure
