"""The finished experiments, and their report."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cuedid_game import __version__
from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.report.document import Note, Plot, Section, Table, write_report
from cuedid_game.evaluation.report.output import FIGURES, REPORT, check_writable, plain, write_private
from cuedid_game.evaluation.report.style import as_percent, mark_simulated, panels, series, styled
from cuedid_game.evaluation.walk.curves import Curve
from cuedid_game.evaluation.walk.runs import RUN_S
from cuedid_game.evaluation.walk.scores import COLUMNS
from cuedid_game.storage.export.outputs import write_csv
from cuedid_game.storage.store import Store

CURVES, ANSWERS = "curves.json", "answers.csv"
FILES = CURVES, ANSWERS, REPORT
SIMULATED = "These walkers are simulated. The figures test the software and support no claim about real people."
READING = (
    f"Walks are cut into runs of {RUN_S:.0f} s, about as long as the paper's. The mixture answers each frame, and the "
    "others each run. A recogniser declines to answer below a threshold. As in the paper, recall is the share of "
    "probes that are answered, and precision the share of answers that are right. Everyone tested is enrolled. "
    "Intervals are 95%, resampled by person."
)
FEWEST_ANSWERED = 0.02
"""Below this recall, a precision rests on too few answers to draw."""


@dataclass(frozen=True)
class Experiment:
    """``panels`` maps the title of each of its plots to the curves in it."""

    name: str
    title: str
    description: str
    panels: dict[str, list[Curve]]

    def table(self) -> Table:
        rows = [
            (title, curve.label, f"{curve.right.n:,} {curve.probes}", curve.right.percent(), _at_half_recall(curve))
            for title, curves in self.panels.items()
            for curve in curves
        ]
        columns = ("Plot", "Curve", "Probes", "Right, with no threshold", "Precision at 50% recall")
        return Table(self.title, columns, rows, n_labels=2)


@dataclass(frozen=True, repr=False)
class WalkResults:
    """``answers`` are CuedId's in the third experiment. ``store`` is where the walks came from, if one."""

    walks: Dataset
    n_runs: int
    experiments: list[Experiment]
    answers: list[tuple[str, str, float]]
    store: Store | None = None

    @property
    def notes(self) -> list[str]:
        return [*[SIMULATED] * self.walks.simulated, *self.walks.notes]

    @property
    def headline(self) -> str:
        walks = self.walks
        counts = f"People: {len(set(walks.people))}. Walks: {len(walks):,}. Runs: {self.n_runs:,}."
        return f"{walks.name}, {walks.origin} data. {counts}"

    def __str__(self) -> str:
        tables = (experiment.table().text() for experiment in self.experiments)
        return "\n\n".join([self.headline, *tables, *(f"Note: {note}" for note in self.notes)])

    def as_json(self) -> dict[str, Any]:
        data = {"name": self.walks.name, "origin": self.walks.origin, "credit": self.walks.credit}
        curves = {experiment.name: experiment.panels for experiment in self.experiments}
        return plain({"version": __version__, "data": data, "notes": self.notes, "experiments": curves})

    def save(self, folder: Path | str) -> Path:
        """Write the report, its plots and the curves into ``folder``, in place of earlier ones. Gives the report."""
        folder = check_destination(folder)
        if self.store:  # So that forgetting a person can point to these files.
            self.store.log_export(folder, set(self.walks.people.tolist()), holding=(*FILES, FIGURES))
        folder.mkdir(parents=True, exist_ok=True)
        write_private(folder / CURVES, json.dumps(self.as_json()).encode())
        write_csv(folder / ANSWERS, COLUMNS, self.answers)
        sections = [Section("How to read this", [READING, *map(Note, self.notes)])]
        for number, experiment in enumerate(self.experiments, 1):
            figure = _draw(experiment.panels, self.walks.simulated)
            plot = Plot(experiment.name, figure, "Precision against recall as the threshold varies.")
            sections.append(
                Section(f"{number}. {experiment.title}", [experiment.description, plot, experiment.table()])
            )
        credit = f" Data by {self.walks.credit}" if self.walks.credit else ""
        return write_report(folder, "Walk-by experiments", self.headline + credit, sections)


def check_destination(folder: Path | str) -> Path:
    """Refuse a folder that cannot be written, or where anything but earlier experiments would be replaced."""
    folder = check_writable(folder)
    taken = [name for name in FILES if (folder / name).exists()]
    if taken and CURVES not in taken:
        raise CuedIdError(f"{folder} holds another {taken[0]}, which would be replaced. Give --out another folder.")
    return folder


def _at_half_recall(curve: Curve) -> str:
    precision = curve.precision_at(0.5)
    return "no data" if np.isnan(precision) else f"{precision:.1%}"


@styled
def _draw(plots: dict[str, list[Curve]], simulated: bool) -> Figure:
    figure, all_axes = panels(len(plots), inches=(2.5 if len(plots) > 2 else 3.5, 2.7), sharey=True)
    for axes, (title, curves) in zip(all_axes, plots.items(), strict=True):
        for index, curve in enumerate(curves):
            shown = curve.points.answered >= FEWEST_ANSWERED
            line = series(index, markers=np.unique(curve.points.answered[shown]).size == 1)
            axes.plot(curve.points.answered[shown], curve.points.precision[shown], label=curve.label, **line)
        axes.set(title=title, xlabel="Recall (share answered)", xlim=(0, 1.01), ylim=(0, 1.02))
        as_percent(axes.xaxis)
        as_percent(axes.yaxis)
    all_axes[0].set_ylabel("Precision")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2 * len(plots))
    if simulated:
        mark_simulated(figure)
    return figure
