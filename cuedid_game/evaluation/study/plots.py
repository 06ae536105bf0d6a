"""The plots of an evaluation. Mappings are keyed by what the legend calls each line."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cuedid_game.evaluation import metrics, rates
from cuedid_game.evaluation.datasets.dataset import DAYS
from cuedid_game.evaluation.metrics import Band, Estimate, TradeOff
from cuedid_game.evaluation.plots import (
    GREY,
    MAX_NAME_LENGTH,
    STRATEGIES,
    as_percent,
    legend,
    name_ticks,
    panels,
    plot_band,
    series,
    shade,
    shorten,
)
from cuedid_game.evaluation.study.summary import Confusion, Measures, Summary

MAX_NAMES = 40
PAGE_INCHES = 7.0
ROW_INCHES = 0.14
LETTER_INCHES = 0.055
MIN_BIN = 10
RATE_TICKS = (0, 0.01, 0.03, 0.1, 0.3, 1)


def one_response(summaries: Mapping[str, Summary]) -> Figure:
    figure, (ranks, calibration) = panels(2, inches=(3.5, 2.9))
    _rank_curves(ranks, summaries)
    calibration.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for index, single in enumerate(each.one_response for each in summaries.values()):
        bins = [each for each in single.calibration if each.right.n >= MIN_BIN] if single else []
        stated, right = [each.stated for each in bins], [each.right for each in bins]
        calibration.errorbar(stated, *_bars(right), elinewidth=0.6, clip_on=False, **series(index))
    calibration.set(title="Calibration", xlabel="Stated probability", ylabel="Right answers", xlim=(0, 1), ylim=(0, 1))
    as_percent(calibration.xaxis)
    as_percent(calibration.yaxis)
    legend(figure, ranks)
    return figure


def det(measures: Mapping[str, Measures]) -> Figure:
    figure, axes = panels(2, inches=(3.5, 3.2))
    _det_curves(axes, measures)
    legend(figure, axes[0])
    return figure


def by_factor(factor: str, summaries: Mapping[str, Summary], main: str) -> Figure:
    """Above, two figures of every method. Below, the ``main`` method's curves."""
    figure = Figure(figsize=(PAGE_INCHES, 5.2))
    above, below = figure.subfigures(2, squeeze=False).flat
    groups, dots, curves = summaries[main].by[factor], above.subplots(1, 2), list(below.subplots(1, 3))
    for axes, measure in zip(dots, ("errors", "named_rightly"), strict=True):
        for index, (name, summary) in enumerate(summaries.items()):
            places = np.arange(len(groups)) + 0.1 * (index - (len(summaries) - 1) / 2)
            figures = [each.figures.get(measure, Estimate()) for each in summary.by[factor].values()]
            axes.errorbar(places, *_bars(figures), label=name, **_dots(index))
        name_ticks(axes.xaxis, list(groups), rotation=20 if sum(map(len, groups)) > 40 else 0)
        axes.set(title=rates.MEASURES[measure], xlim=(-0.5, len(groups) - 0.5), ylim=(0, min(axes.get_ylim()[1], 1)))
        axes.set_xlabel("Days since enrolment" if factor == DAYS else "")
        axes.grid(axis="x", visible=False)
        as_percent(axes.yaxis)
    _rank_curves(curves[0], groups, first=len(summaries))  # No group has a method's colour.
    _det_curves(curves[1:], groups, first=len(summaries), ticks=(0, 0.01, 0.1, 1))
    legend(above, dots[0])
    legend(below, curves[0], title="Days" if factor == DAYS else None)
    return figure


def cue_by_cue(summaries: Mapping[str, Summary]) -> Figure:
    n_columns = len(summaries)
    figure, axes = panels(n_columns, 2, (min(PAGE_INCHES / n_columns, 3.5), 2.2), sharex=True, sharey="row")
    for top, bottom, (name, summary) in zip(axes, axes[n_columns:], summaries.items(), strict=False):
        for index, (strategy, after) in enumerate(summary.after_each_cue.items()):
            steps = np.arange(1, len(after.hit_rate.mean) + 1)
            plot_band(top, steps, after.true_probability, STRATEGIES[strategy], index)
            plot_band(bottom, steps, after.hit_rate, STRATEGIES[strategy], index)
        top.set_title(shorten(name))
        bottom.set_xlabel("Cues shown")
        bottom.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for first, label in ((axes[0], "True person's probability"), (axes[n_columns], "Hit rate")):
        first.set(ylabel=label, ylim=(max(first.get_ylim()[0], 0), 1))
        as_percent(first.yaxis)
    legend(figure, axes[0])
    return figure


def time_to_verdict(games: Mapping[str, pd.DataFrame], max_cues: int) -> Figure:
    sides = sorted(set(next(iter(games.values())).is_stranger))
    figure, axes = panels(2, len(sides), (3.5, 2.2), sharey=True)
    steps = np.arange(1, max_cues + 1)
    seconds = np.linspace(0, max(each.seconds.max() for each in games.values()), 100)
    for side, by_cues, by_seconds in zip(sides, axes[::2], axes[1::2], strict=True):
        for index, (name, each) in enumerate(games.items()):
            among = each[each.is_stranger == side]
            right = rates.endings(among)["strangers_told" if side else "named_rightly"].to_numpy()[:, None]
            reached = (
                right & (among[["n_cues"]].to_numpy() <= steps),
                right & (among[["seconds"]].to_numpy() <= seconds),
            )
            plot_band(by_cues, steps, metrics.band(reached[0], among.person), name, index)
            plot_band(by_seconds, seconds, metrics.band(reached[1], among.person), name, index, markers=False)
        by_cues.set(title="Strangers" if side else "Enrolled players", xlabel="Cues", ylabel="Right verdict reached")
        by_cues.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        by_seconds.set(xlabel="Seconds of movement", xlim=(0, None), ylim=(0, 1))
        as_percent(by_cues.yaxis)
    legend(figure, axes[0])
    return figure


def errors_by(label: str, errors: Mapping[str, Mapping[str, Estimate]]) -> Figure:
    names = sorted(next(iter(errors.values())), key=lambda name: -sum(each[name].value for each in errors.values()))
    names = names[:MAX_NAMES]
    inches = min(PAGE_INCHES / len(errors), 4.2), 0.8 + ROW_INCHES * len(names)
    figure, axes = panels(len(errors), inches=inches, sharex=True, sharey=True)
    for index, (panel, (method, each)) in enumerate(zip(axes, errors.items(), strict=True)):
        values, spans = _bars([each[name] for name in names])
        panel.errorbar(values, range(len(names)), xerr=spans, **_dots(index))
        panel.set(title=shorten(method), xlabel="Errors")
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5]))
        panel.tick_params(axis="y", length=0)
        as_percent(panel.xaxis)
    axes[0].set(ylabel=label.capitalize(), xlim=(0, min(axes[0].get_xlim()[1], 1)), ylim=(len(names) - 0.4, -0.6))
    name_ticks(axes[0].yaxis, names, fontsize=7)
    return figure


def confusions(confused: Sequence[Confusion]) -> Figure:
    involved: Counter[str] = Counter()
    for each in confused:
        involved.update({each.person: each.count, each.taken_for: each.count})
    names = sorted(name for name, _ in involved.most_common(MAX_NAMES))
    shares = np.full((len(names), len(names)), np.nan)
    for each in confused:
        if each.person in names and each.taken_for in names:
            shares[names.index(each.person), names.index(each.taken_for)] = each.count / each.n
    label_inches = LETTER_INCHES * min(max(map(len, names)), MAX_NAME_LENGTH)
    side = min(2.4 + 0.09 * len(names) + label_inches, PAGE_INCHES - 0.9)
    figure, (axes,) = panels(inches=(side + 0.9, side))
    blues = ListedColormap(colormaps["Blues"](np.linspace(0.15, 1, 128))).with_extremes(bad="#f6f7f9")
    places = range(len(names))
    cells = axes.pcolormesh(places, places, shares, cmap=blues, vmin=0, edgecolors="white", linewidth=0.5)
    _label_matrix(axes, names)
    scale = figure.colorbar(cells, shrink=0.6, label="Share of their responses")
    as_percent(scale.ax.yaxis)
    return figure


def _label_matrix(axes: Axes, names: Sequence[str]) -> None:
    axes.set(xlabel="Taken for", ylabel="Person", aspect="equal", ylim=(len(names) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    name_ticks(axes.xaxis, names, fontsize=7, rotation=90)
    name_ticks(axes.yaxis, names, fontsize=7)


def _rank_curves(axes: Axes, measures: Mapping[str, Measures], first: int = 0) -> None:
    for index, (name, each) in enumerate(measures.items(), first):
        if each.rank_curve:
            places = np.arange(1, len(each.rank_curve.mean) + 1)
            plot_band(axes, places, each.rank_curve, name, index, markers=len(places) <= MIN_BIN * 1.5)
    axes.set(title="Rank curve", xlabel="Rank", ylabel="True person within this rank", xlim=(1, None))
    axes.set_ylim(max(axes.get_ylim()[0], 0), 1)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    as_percent(axes.yaxis)


def _det_curves(
    pair: Sequence[Axes], measures: Mapping[str, Measures], first: int = 0, ticks: Sequence[float] = RATE_TICKS
) -> None:
    for index, (name, each) in enumerate(measures.items(), first):
        for axes, curve in zip(pair, (each.det, each.trade_off), strict=True):
            if curve:
                _det_curve(axes, curve, name, index)
    pair[0].set(title="DET of one comparison", xlabel="False matches (FMR)", ylabel="False non-matches (FNMR)")
    pair[1].set(title="DET of a whole game", xlabel="Strangers named (FPIR)", ylabel="Enrolled missed (FNIR)")
    for axes in pair:
        for set_scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
            set_scale("symlog", linthresh=RATE_TICKS[1], linscale=0.5)
            axis.set_ticks(ticks)
            as_percent(axis)
        axes.minorticks_off()
        axes.set(xlim=(-0.002, 1), ylim=(-0.002, 1))  # A perfect curve must not hide behind the axes.


def _det_curve(axes: Axes, curve: TradeOff, name: str, index: int) -> None:
    """In steps, since no threshold reaches the points between. The fewest misses hold for any more false accepts."""
    false_accepts, misses = np.append(1, curve.false_accepts.mean), Band(*(np.append(x[0], x) for x in curve.misses))
    shade(axes, false_accepts, misses, index, step="pre")
    axes.step(false_accepts, misses.mean, where="pre", label=name, **series(index, markers=False))


def _bars(estimates: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    """Values, and the lengths (2, values) of their error bars."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).reshape(-1, 3).T
    return value, np.array([value - low, high - value])


def _dots(index: int) -> dict:
    return series(index) | {"linestyle": "", "elinewidth": 0.9, "clip_on": False}
