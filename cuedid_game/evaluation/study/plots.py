"""The plots of an evaluation. Mappings are keyed by the kind of evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cuedid_game.evaluation import metrics
from cuedid_game.evaluation.games import Game
from cuedid_game.evaluation.metrics import Band, Estimate
from cuedid_game.evaluation.report.style import (
    GREY,
    MAX_NAME_LENGTH,
    as_percent,
    name_ticks,
    panels,
    plot_band,
    series,
    styled,
)
from cuedid_game.evaluation.study.summary import Confusion, OneResponse, Summary, by_enrolment
from cuedid_game.evaluation.study.tables import STRATEGIES
from cuedid_game.recognition.recognizer import EVIDENCE

MAX_NAMES = 40
PAGE_INCHES = 7.0
ROW_INCHES = 0.14
LETTER_INCHES = 0.055
MIN_BIN = 10
RATE_TICKS = (0, 0.01, 0.03, 0.1, 0.3, 1)


@styled
def one_response(singles: Mapping[str, OneResponse]) -> Figure:
    figure, (ranks, calibration) = panels(2, inches=(3.5, 2.9))
    calibration.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for evidence, single in singles.items():
        places = np.arange(1, len(single.rank_curve.mean) + 1)
        plot_band(ranks, places, single.rank_curve, evidence.capitalize(), EVIDENCE.index(evidence))
        bins = [each for each in single.calibration if each.right.n >= MIN_BIN]
        stated, right = [each.stated for each in bins], [each.right for each in bins]
        calibration.errorbar(stated, *_bars(right), elinewidth=0.6, clip_on=False, **series(EVIDENCE.index(evidence)))
    ranks.set(title="Rank curve", xlabel="Rank", ylabel="True person within this rank", xticks=places, ylim=(None, 1))
    calibration.set(title="Calibration", xlabel="Stated probability", ylabel="Right answers", xlim=(0, 1), ylim=(0, 1))
    figure.legend(loc="outside lower center", ncols=len(singles))
    for axis in (ranks.yaxis, calibration.xaxis, calibration.yaxis):
        as_percent(axis)
    return figure


@styled
def cue_by_cue(summaries: Mapping[str, Summary]) -> Figure:
    n_columns = len(summaries)
    figure, axes = panels(n_columns, 2, (min(PAGE_INCHES / n_columns, 3.5), 2.2), sharex=True, sharey="row")
    for column, (evidence, summary) in enumerate(summaries.items()):
        top, bottom = axes[column], axes[n_columns + column]
        for number, (strategy, after) in enumerate(summary.after_each_cue.items()):
            steps = np.arange(1, len(after.hit_rate.mean) + 1)
            plot_band(top, steps, after.true_probability, STRATEGIES[strategy], number)
            plot_band(bottom, steps, after.hit_rate, STRATEGIES[strategy], number)
        top.set_title(evidence.capitalize())
        bottom.set_xlabel("Cues shown")
        bottom.xaxis.set_major_locator(MaxNLocator(integer=True))
    for first, label in ((axes[0], "True person's probability"), (axes[n_columns], "Hit rate")):
        first.set(ylabel=label, ylim=(max(first.get_ylim()[0], 0), 1))
        as_percent(first.yaxis)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled
def trade_off(summaries: Mapping[str, Summary], strategy: str) -> Figure:
    figure, (axes,) = panels(inches=(4.2, 3.5))
    for evidence, summary in summaries.items():
        if summary.trade_off:
            verdicts, index = summary.verdicts[strategy], EVIDENCE.index(evidence)
            # A threshold below the one with the fewest misses only names people too early.
            useful = slice(summary.trade_off.misses.mean.argmin(), None)
            false_accepts = summary.trade_off.false_accepts.mean[useful]
            misses = Band(*(part[useful] for part in summary.trade_off.misses))
            plot_band(axes, false_accepts, misses, evidence.capitalize(), index, markers=False)
            setting = verdicts.strangers_named.value, 1 - verdicts.named_rightly.value
            axes.plot(*setting, markersize=6, markeredgecolor="white", clip_on=False, zorder=3, **series(index))
    for set_scale, axis in ((axes.set_xscale, axes.xaxis), (axes.set_yscale, axes.yaxis)):
        set_scale("symlog", linthresh=RATE_TICKS[1], linscale=0.5)
        axis.set_ticks(RATE_TICKS)
        as_percent(axis)
    axes.minorticks_off()
    axes.set(xlabel="False accepts: strangers named", ylabel="Misses: enrolled, not named rightly")
    axes.set(xlim=(-0.002, 1), ylim=(-0.002, 1))  # A perfect curve must not hide behind the axes.
    figure.legend(loc="outside lower center", ncols=len(summaries))
    return figure


@styled
def time_to_verdict(games: Mapping[str, Sequence[Game]]) -> Figure:
    first = next(iter(games.values()))
    groups = [
        (index, name) for index, name in enumerate(("Enrolled players", "Strangers")) if by_enrolment(first)[index]
    ]
    figure, axes = panels(2, len(groups), (3.5, 2.2), sharey=True)
    steps = np.arange(1, len(first[0].hit) + 1)
    seconds = np.linspace(0, max(game.seconds for each in games.values() for game in each), 200)
    for (group, title), by_cues, by_seconds in zip(groups, axes[::2], axes[1::2], strict=True):
        for evidence, each in games.items():
            among, index = by_enrolment(each)[group], EVIDENCE.index(evidence)
            people = [game.person for game in among]
            ends = np.array([(len(game.cues), game.seconds) if game.is_right else (np.inf, np.inf) for game in among])
            plot_band(by_cues, steps, metrics.band(ends[:, :1] <= steps, people), evidence.capitalize(), index)
            plot_band(by_seconds, seconds, metrics.band(ends[:, 1:] <= seconds, people), "", index, markers=False)
        by_cues.set(title=title, xlabel="Cues", ylabel="Right verdict reached", ylim=(0, 1))
        by_cues.xaxis.set_major_locator(MaxNLocator(integer=True))
        by_seconds.set(xlabel="Seconds of movement", xlim=(0, None))
        as_percent(by_cues.yaxis)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(games))
    return figure


@styled
def errors_by(label: str, errors: Mapping[str, Mapping[str, Estimate]]) -> Figure:
    first = next(iter(errors.values()))
    names = sorted(first, key=lambda name: -first[name].value)[:MAX_NAMES]
    inches = min(PAGE_INCHES / len(errors), 4.2), 0.8 + ROW_INCHES * len(names)
    figure, axes = panels(len(errors), inches=inches, sharex=True, sharey=True)
    for panel, (evidence, each) in zip(axes, errors.items(), strict=True):
        values, spans = _bars([each[name] for name in names])
        panel.errorbar(values, range(len(names)), xerr=spans, **_dots(evidence))
        panel.set(title=evidence.capitalize(), xlabel="Errors")
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5]))
        panel.tick_params(axis="y", length=0)
        as_percent(panel.xaxis)
    axes[0].set(ylabel=label.capitalize(), xlim=(0, min(axes[0].get_xlim()[1], 1)), ylim=(len(names) - 0.4, -0.6))
    name_ticks(axes[0].yaxis, names, fontsize=7)
    return figure


@styled
def errors_by_days(errors: Mapping[str, Mapping[str, Estimate]]) -> Figure:
    figure, (axes,) = panels(inches=(4.2, 2.5))
    for number, (evidence, each) in enumerate(errors.items()):
        places = np.arange(len(each)) + 0.12 * (number - (len(errors) - 1) / 2)
        axes.errorbar(places, *_bars(list(each.values())), label=evidence.capitalize(), **_dots(evidence))
    axes.set_xticks(range(len(each)), list(each))
    axes.set(xlabel="Days since enrolment", ylabel="Errors", xlim=(-0.5, len(each) - 0.5), ylim=(0, None))
    axes.grid(axis="x", visible=False)
    as_percent(axes.yaxis)
    figure.legend(loc="outside lower center", ncols=len(errors))
    return figure


@styled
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


def _bars(estimates: Sequence[Estimate]) -> tuple[np.ndarray, np.ndarray]:
    """Values, and the lengths (2, values) of their error bars."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in estimates]).reshape(-1, 3).T
    return value, np.array([value - low, high - value])


def _dots(evidence: str) -> dict:
    return series(EVIDENCE.index(evidence)) | {"linestyle": "", "elinewidth": 0.9, "clip_on": False}
