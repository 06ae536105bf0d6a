"""Whole identifications of at most 7 cues, with 1 to 20 people enrolled and everyone else a stranger.

python -m tools.benchmarks.recognition_strangers FOLDER [--splits 10] [--evidence motion body both] [--rate 0.01]
"""

from pathlib import Path

import numpy as np

from cuedid_game import Recognizer
from cuedid_game.evaluation.games import Game, play_games
from cuedid_game.evaluation.metrics import calibration_error
from cuedid_game.evaluation.report.document import Table
from cuedid_game.evaluation.splits import across_recordings, hold_out_strangers, random_split
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.recognizer import EVIDENCE
from cuedid_game.recognition.verdict import Outcome
from tools.benchmarks.recognition_tasks import (
    GAPS,
    HEADLINE,
    SEATED,
    Task,
    held_out,
    labelled,
    load,
    one_posture,
    options,
)

GALLERY_SIZES = {
    HEADLINE: (1, 2, 5, 20),
    Task("MSRC-12", across_recordings, 1): (1, 2, 5, 20),
    Task("MSRC-12", across_recordings, 4, legs_unseen=True): (1, 2, 5, 20),
    GAPS: (2, 5, 20),
    Task("IntelliRehabDS", one_posture, 2): (1, 2, 5, 20),
    SEATED: (5, 20),
    Task("MSR-Action3D", random_split, 2): (1, 2, 5),
    Task("UTKinect", across_recordings, 1): (1, 2, 5),
    Task("Kinect gait", random_split, 2): (1, 2, 5, 20),
}
GAMES_A_SPLIT = 100
"""About this many of the enrolled, and as many of strangers."""
COLUMNS = [
    "Enrolled",
    "Cues by",
    "Right %",
    "Wrong name %",
    "Turned away %",
    "Cues",
    "Strangers named",
    "%",
    "Told so %",
    "Calibration",
]


def play(task: Task, folder: Path, model: Recognizer, n_enrolled: int, seed: int, strategy: str) -> list[Game]:
    dataset, split = task.split(folder, seed)
    split = hold_out_strangers(dataset, split, n_enrolled, seed)
    model.fit(*labelled(dataset, split.enrolled), dataset.visits[split.enrolled])
    is_enrolled = np.isin(dataset.people[split.probes], model.classes_)
    games = []
    for probes in (split.probes[is_enrolled], split.probes[~is_enrolled]):
        n_games = min(-(-GAMES_A_SPLIT // max(len(set(dataset.people[probes])), 1)), 20)
        games += play_games(model, dataset, probes, strategy=strategy, n_games=n_games, stop_at_verdict=True, seed=seed)
    return games


def figures(games: list[Game]) -> list[str]:
    enrolled, strangers = ([game for game in games if game.is_stranger == side] for side in (False, True))
    named = [game.verdict.outcome == Outcome.KNOWN for game in strangers]
    # The posterior of the leading hypothesis when each game ended, against whether it was the truth.
    stated = np.array([game.verdict.probability for game in games])
    was_true = np.isclose(stated, [game.true_probability[-1] for game in games])
    return [
        f"{100 * np.mean([game.is_right for game in enrolled]):.1f}",
        f"{100 * np.mean([game.verdict.person not in (None, game.person) for game in enrolled]):.2f}",
        f"{100 * np.mean([game.verdict.outcome == Outcome.STRANGER for game in enrolled]):.1f}",
        f"{np.mean([len(game.cues) for game in enrolled]):.2f}",
        f"{sum(named)}/{len(named)}",
        f"{100 * np.mean(named):.2f}",
        f"{100 * np.mean([game.is_right for game in strangers]):.1f}",
        f"{calibration_error(stated, was_true, [game.person for game in games]).value:.3f}",
    ]


def verdicts(task: Task, folder: Path, model: Recognizer, seeds: range) -> Table:
    rows = []
    for n_enrolled in GALLERY_SIZES[task]:
        for strategy in Strategy if task == HEADLINE else [Strategy.INFORMATION_GAIN]:
            games = [game for seed in seeds for game in play(task, folder, model, n_enrolled, seed, strategy)]
            rows.append([n_enrolled, strategy, *figures(games)])
            if task == HEADLINE and n_enrolled == 20:
                people = set(held_out(load(folder, task.data)))
                rows.append(["20, held-out", strategy, *figures([game for game in games if game.person in people])])
    return Table(f"{task.label}, {model.evidence}, {len(seeds)} splits", COLUMNS, rows, n_labels=2)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--evidence", nargs="+", choices=EVIDENCE, default=EVIDENCE)
    parser.add_argument("--rate", type=float, default=0.01, help="the false-accept rate")
    args = parser.parse_args()
    for evidence in args.evidence:
        model = Recognizer(evidence=evidence, false_accept_rate=args.rate)
        for task in GALLERY_SIZES:
            print(verdicts(task, args.folder, model, range(args.splits)).text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
