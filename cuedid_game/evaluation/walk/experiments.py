"""The five experiments of the walk-by paper, and their report."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import softmax

from cuedid_game import WalkRecognizer
from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.own import open_data
from cuedid_game.evaluation.metrics import Estimate, PrecisionRecall, log_odds, precision_recall, rate
from cuedid_game.evaluation.parallel import track
from cuedid_game.evaluation.plots import GREY, as_percent, legend, panels, series
from cuedid_game.evaluation.report import INTERVALS, SIMULATED, Block, Note, Plot, Report, Section, Table
from cuedid_game.evaluation.runner import Fold, enrol, run
from cuedid_game.evaluation.splits import Split
from cuedid_game.evaluation.walk.runs import RUN_S, cut_runs, folds, frames_by_person, read_walks, with_half_the_noise
from cuedid_game.storage.export.outputs import write_csv
from cuedid_game.storage.store import Store

GROUP_SIZES = (5, 10, 25)
MIXTURE, SEQUENTIAL, OURS, MAJORITY = "Mixture of Gaussians", "Sequential test", "CuedId", "Majority baseline"
COLUMNS = ("walk", "named", "score")
MOST_POINTS = 200
THRESHOLDS = np.concatenate([np.geomspace(500, 0.1, 120), np.linspace(0, -5, 11)])
"""Of the sequential test, in log odds. Its posteriors soon round to 1."""
FEWEST_ANSWERED = 0.02
"""Below this recall, a precision rests on too few answers to draw."""
READING = (
    f"Walks are cut into runs of {RUN_S:.0f} s, about as long as the paper's, and every method answers the same runs. "
    "The mixture averages its frames' posteriors. The majority baseline always names whoever has the most frames. A "
    "recogniser declines to answer below a threshold. As in the paper, recall is the share of probes that are "
    f"answered, and precision the share of answers that are right. Everyone tested is enrolled. {INTERVALS}"
)
TEXTS = {
    "offline": (
        "Offline learning",
        "The walks are cut into ten spans of time. Each is tested on what the other nine teach. A group is the people "
        "with the most frames.",
    ),
    "online": (
        "Online learning",
        "Each span is tested on what those before it teach. Someone's runs count once they have been seen before.",
    ),
    "comparison": (
        "Against another recogniser",
        "The first half of the walks teaches and the second tests. The paper compares the mixture with a face "
        "recognition service that no longer exists, and CuedId stores no images. Any recogniser's answers can take its "
        "place: give them to --scores in the form of answers.csv, which holds CuedId's.",
    ),
    "direction": (
        "Towards the sensor and away",
        "The first experiment again, on the runs that come nearer, on those that move away, and on both.",
    ),
    "noise": (
        "Half the noise",
        "The first experiment again, with every frame drawn towards its person's mean. That mean includes the tested "
        "frames, as in the paper, so this simulates a better sensor and measures no real one.",
    ),
}


@dataclass(frozen=True)
class Curve:
    """``right`` is the share of the ``probes`` (such as "runs") named rightly when none need be declined."""

    label: str
    probes: str
    right: Estimate
    points: PrecisionRecall

    def precision_at(self, answered: float) -> float:
        """At the strictest threshold that answers this share; NaN if none does."""
        enough = self.points.precision[self.points.answered >= answered]
        return float(enough[0]) if len(enough) else np.nan


Panels = dict[str, list[Curve]]
"""An experiment: the curves of each of its plots, by title."""


ESTIMATORS = {MIXTURE: WalkRecognizer("mog"), OURS: WalkRecognizer()}


@dataclass(frozen=True, repr=False)
class WalkResults(Report):
    """``answers`` are CuedId's in the third experiment, and ``single_frames`` the mixture's curves in the first."""

    FILES = ("curves.json", "answers.csv")

    walks: Dataset
    frames: pd.Series
    experiments: dict[str, Panels]
    single_frames: list[Curve]
    answers: pd.DataFrame
    store: Store | None = None

    @property
    def title(self) -> str:
        return "Walk-by experiments"

    @property
    def simulated(self) -> bool:
        return self.walks.simulated

    @property
    def notes(self) -> list[str]:
        absent = ", ".join(sorted(set(self.walks.people) - set(self.frames.index)))
        left_out = [f"People left out because no frame of theirs has all nine limbs: {absent}."] * bool(absent)
        return [*[SIMULATED] * self.simulated, *self.walks.notes, *left_out]

    @property
    def headline(self) -> str:
        walks, credit = self.walks, f" Data by {self.walks.credit}" * bool(self.walks.credit)
        return f"{walks.name}, {walks.origin} data. People: {len(self.frames)}. Walks: {len(walks):,}.{credit}"

    def sections(self) -> list[Section]:
        most, median, fewest = (f"{count:,.0f}" for count in self.frames.agg(["max", "median", "min"]))
        frames: list[Block] = [
            Plot(
                "frames", partial(_draw_frames, self.frames), "Each person's share of the frames, most present first."
            ),
            Table("Frames a person", ["Most", "Median", "Fewest"], [[most, median, fewest]], n_labels=0),
        ]
        sections = [Section("How to read this", [READING, *map(Note, self.notes), *frames])]
        for number, (name, plots) in enumerate(self.experiments.items(), 1):
            title, description = TEXTS[name]
            plot = Plot(name, partial(_draw, plots), "Precision against recall as the threshold varies.")
            caption = (
                "The mixture as the paper tests it, on single frames (one from each run). Compare it with no other"
            )
            apart = [_table(caption, {MIXTURE: self.single_frames})] * (name == "offline")
            sections.append(Section(f"{number}. {title}", [description, plot, _table(title, plots), *apart]))
        return sections

    def figures(self) -> dict[str, Any]:
        return {
            "data": {"name": self.walks.name, "origin": self.walks.origin, "credit": self.walks.credit},
            "notes": self.notes,
            "frames_a_person": self.frames.tolist(),
            "experiments": self.experiments,
            "single_frames": self.single_frames,
        }

    def writers(self) -> Iterator[tuple[str, Callable[[Path], object]]]:
        yield "answers.csv", partial(write_csv, columns=COLUMNS, rows=self.answers[list(COLUMNS)].to_numpy().tolist())


def run_experiments(
    data: Dataset | Store | Path | str, *, scores: Path | str | None = None, jobs: int = -1, progress: bool = False
) -> WalkResults:
    """The paper's experiments on ``data``: walks, a store, or the folder of a store or of the Kinect gait data.

    ``scores`` is a file of another recogniser's answers for the third experiment, and ``jobs`` the number of processes.
    """
    data = open_data(data)
    walks = read_walks(data, progress)
    with_frames = cut_runs(walks)
    runs, frames = with_frames.take(with_frames.labels["kind"] != "frame"), frames_by_person(with_frames)
    halves = list(folds(runs, 2, online=True))
    owners = {runs.visits[row]: runs.people[row] for split in halves for row in split.probes}
    others = [_curve(Path(scores).stem, "rows", read_scores(Path(scores).expanduser(), owners))] if scores else []

    sizes = [*(size for size in GROUP_SIZES if size < len(frames)), len(frames)]
    offline: Panels = {name: [] for name in (MIXTURE, SEQUENTIAL, OURS, MAJORITY)}
    online: Panels = {name: [] for name in (SEQUENTIAL, OURS, MAJORITY)}
    single_frames = []
    for size in track(sizes, "Groups of people", len(sizes), progress):
        label, people = f"{size} people", frames.index[:size]
        group = runs.take(np.isin(runs.people, people))
        for plots, splits in ((offline, list(folds(group))), (online, list(folds(group, online=True)))):
            for name, answers in _answers([name for name in plots if name in ESTIMATORS], group, splits, jobs).items():
                plots[name].append(_curve(label, "runs", answers))
            plots[MAJORITY].append(_curve(label, "runs", answers.assign(named=people[0], score=0.0)))
            plots[SEQUENTIAL].append(sequential_curve(label, group, splits))
        group = with_frames.take(np.isin(with_frames.people, people) & (with_frames.labels["kind"] != "run"))
        single_frames.append(_curve(label, "frames", _answers([MIXTURE], group, list(folds(group)), 1)[MIXTURE]))

    compared = _answers(list(ESTIMATORS), runs, halves, 1)
    compared[MAJORITY] = compared[OURS].assign(named=frames.index[0], score=0.0)
    curves = [_curve(name, "runs", answers) for name, answers in compared.items()]
    directions = {name: runs.take(runs.labels["direction"] == name.lower()) for name in ("Towards", "Away")}
    quiet, whole = with_half_the_noise(runs), offline[SEQUENTIAL][-1]
    by_direction = [sequential_curve(name, part, folds(part, learnt="run")) for name, part in directions.items()]
    experiments = {
        "offline": offline,
        "online": online,
        "comparison": {"Half and half": [*curves, sequential_curve(SEQUENTIAL, runs, halves), *others]},
        "direction": {SEQUENTIAL: [*by_direction, replace(whole, label="Both")]},
        "noise": {
            SEQUENTIAL: [
                replace(whole, label="As measured"),
                sequential_curve("Variance halved", quiet, folds(quiet)),
            ]
        },
    }
    return WalkResults(
        walks, frames, experiments, single_frames, compared[OURS], data if isinstance(data, Store) else None
    )


def sequential_curve(label: str, runs: Dataset, splits: Iterable[Split]) -> Curve:
    """A run is answered at the first frame at which the recogniser's own test reaches the threshold, if any."""
    people, right_at_end = [], []
    n_answered, n_right = np.zeros((2, len(THRESHOLDS)))
    for split in splits:
        model = enrol(WalkRecognizer("sht"), runs.take(split.enrolled))
        for row in split.probes:
            looks = np.array(list(model.model_.begin().observe(runs.clips[row])))
            is_right = model.classes_[looks.argmax(axis=1)] == runs.people[row]
            stops = np.searchsorted(np.maximum.accumulate(log_odds(softmax(looks, axis=1)).max(axis=1)), THRESHOLDS)
            n_answered += stops < len(looks)
            n_right += np.append(is_right, False)[stops]
            people.append(runs.people[row])
            right_at_end.append(is_right[-1])
    used = n_answered > 0
    n_answered, n_right = n_answered[used], n_right[used]
    points = PrecisionRecall(n_right / n_answered, n_right / len(people), n_answered / len(people), THRESHOLDS[used])
    return Curve(label, "runs", rate(right_at_end, people), points)


def read_scores(path: Path, owners: dict[str, str]) -> pd.DataFrame:
    """A row is one probe of a ``walk`` in ``owners`` (walk to person). With nobody ``named``, it was declined."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    rows = csv.DictReader(lines, restval="")
    if not set(COLUMNS) <= set(rows.fieldnames or ()) or not any(lines[1:]):
        raise CuedIdError(f"{path} needs the header {','.join(COLUMNS)} and a row for each probe, as in answers.csv.")
    answers = []
    for row in rows:
        place = f"{path}, line {rows.line_num}"
        walk, named, score = (row[column].strip() for column in COLUMNS)
        if walk not in owners:
            raise CuedIdError(
                f"{place}: {walk!r} is not a walk of the second half. "
                "Run the experiments without --scores: answers.csv then lists those walks."
            )
        answers.append((owners[walk], named, _number(score, place) if named else np.nan))
    return pd.DataFrame(answers, columns=["person", "named", "score"])


def _number(text: str, place: str) -> float:
    try:
        if np.isfinite(score := float(text)):
            return score
    except ValueError:
        pass
    raise CuedIdError(f"{place}: the score {text!r} is not a number. Give one that is higher for a surer answer.")


def _answers(names: Sequence[str], runs: Dataset, splits: Sequence[Split], jobs: int) -> dict[str, pd.DataFrame]:
    """For each method and probe: the person, and the `COLUMNS` of answers.csv."""
    if not splits:
        return dict.fromkeys(names, pd.DataFrame(columns=["person", *COLUMNS]).astype({"score": float}))
    results = run({name: ESTIMATORS[name] for name in names}, runs, map(Fold, splits), jobs=jobs)
    return {
        name: each.probes.assign(
            walk=runs.visits[each.probes["clip"]], named=each.probes.predicted, score=each.scores.max(axis=1)
        )
        for name, each in results.items()
    }


def _curve(label: str, probes: str, answers: pd.DataFrame) -> Curve:
    is_right = (answers.named == answers.person).to_numpy()
    points = precision_recall(answers.score.to_numpy(), is_right)
    shown = np.unique(np.linspace(0, len(points.threshold) - 1, MOST_POINTS).astype(int))
    return Curve(label, probes, rate(is_right, answers.person), PrecisionRecall(*(part[shown] for part in points)))


def _table(caption: str, plots: Panels) -> Table:
    rows = [
        (title, curve.label, f"{curve.right.n:,} {curve.probes}", curve.right.percent(), _at_half_recall(curve))
        for title, curves in plots.items()
        for curve in curves
    ]
    return Table(caption, ("Plot", "Curve", "Probes", "Right, with no threshold", "Precision at 50% recall"), rows, 2)


def _at_half_recall(curve: Curve) -> str:
    precision = curve.precision_at(0.5)
    return "no data" if np.isnan(precision) else f"{precision:.1%}"


def _draw(plots: Panels) -> Figure:
    """The majority baseline has no threshold, so each group's is a mark at the edge of the other plots."""
    shown = {title: curves for title, curves in plots.items() if title != MAJORITY}
    figure, all_axes = panels(len(shown), inches=(2.35 if len(shown) > 2 else 3.5, 2.9), sharey=True)
    for axes, (title, curves) in zip(all_axes, shown.items(), strict=True):
        for index, curve in enumerate(curves):
            answered, precision = (
                part[curve.points.answered >= FEWEST_ANSWERED]
                for part in (curve.points.answered, curve.points.precision)
            )
            if len(answered) == 1:
                answered, precision = np.append(0, answered), precision.repeat(2)
            axes.plot(answered, precision, label=curve.label, **series(index, markers=False))
        for index, curve in enumerate(plots.get(MAJORITY, ())):
            axes.plot(1, curve.right.value, "<", color=series(index)["color"], clip_on=False)
        axes.set(title=title, xlabel="Recall (share answered)", xlim=(0, 1), ylim=(0, 1.02))
        as_percent(axes.xaxis)
        as_percent(axes.yaxis)
    all_axes[0].set_ylabel("Precision")
    if MAJORITY in plots:
        all_axes[0].plot([], [], "<", color=GREY, label=MAJORITY)
    legend(figure, all_axes[0])
    return figure


def _draw_frames(frames: pd.Series) -> Figure:
    figure, (axes,) = panels(inches=(4.2, 2.2))
    axes.bar(np.arange(1, len(frames) + 1), frames / frames.sum(), width=1 if len(frames) > 40 else 0.8)
    axes.set(xlabel="People, by rank", ylabel="Share of the frames", xlim=(0.4, len(frames) + 0.6))
    axes.locator_params(axis="x", integer=True)
    as_percent(axes.yaxis)
    return figure
