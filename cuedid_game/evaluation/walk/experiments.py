"""Running the five experiments."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import call
from pathlib import Path

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.parallel import run_all
from cuedid_game.evaluation.walk.curves import (
    Answers,
    Curve,
    Trial,
    cross_validation,
    curve_of,
    half_and_half,
    mixture_curve,
    online,
    our_answers,
    sequential_curve,
)
from cuedid_game.evaluation.walk.results import Experiment, WalkResults
from cuedid_game.evaluation.walk.runs import Run, cut_runs, most_present, read_walks, with_half_the_noise
from cuedid_game.evaluation.walk.scores import read_scores
from cuedid_game.storage.store import FILE_NAME, Store

GROUP_SIZES = (5, 10, 25)
MIXTURE, SEQUENTIAL, OURS = "Mixture of Gaussians", "Sequential test", "CuedId"


def run_experiments(
    data: Dataset | Store | Path | str, *, scores: Path | str | None = None, jobs: int = -1, progress: bool = False
) -> WalkResults:
    """The paper's experiments on ``data``: walks, a store, or the folder of a store or of the Kinect gait data.

    ``scores`` is a file of another recogniser's answers for the third experiment, and ``jobs`` the number of processes.
    """
    if isinstance(data, str | Path) and (Path(data).expanduser() / FILE_NAME).is_file():
        data = Store(Path(data).expanduser())
    walks = read_walks(data, progress)
    runs = [run for run in cut_runs(walks) if len(run.lengths)]
    if not runs:
        raise CuedIdError("No frame has all nine limbs tracked. Record walks with the whole body in view.")
    halves = half_and_half(runs)
    tested = [str(walks.visits[run.walk]) for run in halves.tested]
    owners = {walk: run.person for walk, run in zip(tested, halves.tested, strict=True)}
    others = [curve_of(Path(scores).stem, "rows", read_scores(Path(scores).expanduser(), owners))] if scores else []

    tasks = [partial(_offline, runs, walks), partial(_online, runs, walks), partial(_directions, runs)]
    offline, incremental, directions = run_all(call, tasks, "Running experiments", jobs=jobs, progress=progress)
    answers = our_answers([halves], walks.clips)
    experiments = [offline, incremental, _comparison(halves, answers, others), directions, _noise(runs)]
    rows = list(zip(tested, answers.named.tolist(), answers.scores.tolist(), strict=True))
    return WalkResults(walks, len(runs), experiments, rows, data if isinstance(data, Store) else None)


def _offline(runs: list[Run], walks: Dataset) -> Experiment:
    return Experiment(
        "offline",
        "Offline learning",
        "The walks are cut into ten spans of time. Each is tested on what the other nine teach. A group is the people "
        "with the most frames.",
        {
            MIXTURE: _by_group(mixture_curve, runs, cross_validation),
            SEQUENTIAL: _by_group(sequential_curve, runs, cross_validation),
            OURS: _by_group(partial(_our_curve, walks), runs, cross_validation),
        },
    )


def _online(runs: list[Run], walks: Dataset) -> Experiment:
    return Experiment(
        "online",
        "Online learning",
        "Each span is tested on what those before it teach. Someone's runs count once they have been seen before.",
        {
            SEQUENTIAL: _by_group(sequential_curve, runs, online),
            OURS: _by_group(partial(_our_curve, walks), runs, online),
        },
    )


def _comparison(halves: Trial, answers: Answers, others: list[Curve]) -> Experiment:
    return Experiment(
        "comparison",
        "Against another recogniser",
        "The first half of the walks teaches and the second tests. The paper compares the mixture with a face "
        "recognition service that no longer exists, and CuedId stores no images. Any recogniser's answers can take its "
        "place: give them to --scores in the form of answers.csv, which holds CuedId's.",
        {"Half and half": [mixture_curve(MIXTURE, [halves]), curve_of(OURS, "runs", answers), *others]},
    )


def _directions(runs: list[Run]) -> Experiment:
    parts = {
        "Towards": [run for run in runs if run.towards],
        "Away": [run for run in runs if not run.towards],
        "Both": runs,
    }
    return Experiment(
        "direction",
        "Towards the sensor and away",
        "The first experiment again, on the runs that come nearer, on those that move away, and on both.",
        {SEQUENTIAL: [sequential_curve(label, list(cross_validation(part))) for label, part in parts.items()]},
    )


def _noise(runs: list[Run]) -> Experiment:
    parts = {"As measured": runs, "Variance halved": with_half_the_noise(runs)}
    return Experiment(
        "noise",
        "Half the noise",
        "The first experiment again, with every frame drawn towards its person's mean. That mean includes the tested "
        "frames, as in the paper, so this simulates a better sensor and measures no real one.",
        {SEQUENTIAL: [sequential_curve(label, list(cross_validation(part))) for label, part in parts.items()]},
    )


def _by_group(
    measure: Callable[[str, list[Trial]], Curve], runs: list[Run], split: Callable[[list[Run]], Iterator[Trial]]
) -> list[Curve]:
    n_people = len({run.person for run in runs})
    sizes = [*(size for size in GROUP_SIZES if size < n_people), n_people]
    return [measure(f"{size} people", list(split(most_present(runs, size)))) for size in sizes]


def _our_curve(walks: Dataset, label: str, trials: list[Trial]) -> Curve:
    return curve_of(label, "runs", our_answers(trials, walks.clips))
