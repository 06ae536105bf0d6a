"""Errors from one response, beside the peers on the same splits, and how well the probabilities are calibrated.

python -m tools.benchmarks.recognition FOLDER [--splits 10] [--peers "extra trees" ...] [--cache DIR]
"""

from pathlib import Path

import numpy as np
from joblib import Memory

from cuedid_game import Recognizer
from cuedid_game.evaluation.metrics import calibration_error
from cuedid_game.evaluation.report.document import Table
from cuedid_game.evaluation.splits import across_recordings, random_split
from cuedid_game.recognition.recognizer import EVIDENCE
from tools.benchmarks.peers import PEERS, mean_body
from tools.benchmarks.recognition_tasks import (
    GAPS,
    HEADLINE,
    SEATED,
    SEATED_ALONE,
    Task,
    held_out,
    labelled,
    load,
    options,
)

TASKS = (
    HEADLINE,
    Task("MSRC-12", random_split, 4),
    Task("MSRC-12", across_recordings, 1),
    GAPS,
    Task("IntelliRehabDS", random_split, 1),
    SEATED,
    SEATED_ALONE,
    Task("MSR-Action3D", random_split, 1),
    Task("UTKinect", random_split, 1),
)


def peer_answers(peer: str, folder: Path, label: str, seed: int) -> np.ndarray:
    dataset, split = next(task for task in TASKS if task.label == label).split(folder, seed)
    clips, _, cues = labelled(dataset, split.probes)
    return PEERS[peer](mean_body(dataset.clips)).fit(*labelled(dataset, split.enrolled)).predict(clips, cues)


def our_answers(evidence: str, folder: Path, task: Task, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The most probable person for each probe, and that probability."""
    dataset, split = task.split(folder, seed)
    model = Recognizer(evidence=evidence).fit(*labelled(dataset, split.enrolled), dataset.visits[split.enrolled])
    clips, _, cues = labelled(dataset, split.probes)
    probabilities = model.predict_proba(clips, cues)
    return model.classes_[probabilities.argmax(axis=1)], probabilities.max(axis=1)


def compare(task: Task, folder: Path, seeds: range, peers: list[str], memory: Memory) -> Table:
    dataset = load(folder, task.data)
    truth = np.concatenate([dataset.people[task.split(folder, seed)[1].probes] for seed in seeds])
    is_held_out = np.isin(truth, held_out(dataset))

    def errors(answers: np.ndarray) -> list[str]:
        return [f"{100 * wrong.mean():.2f}" for wrong in (answers != truth, (answers != truth)[is_held_out])]

    rows = []
    for evidence in EVIDENCE:
        runs = [our_answers(evidence, folder, task, seed) for seed in seeds]
        answers, confidence = map(np.concatenate, zip(*runs, strict=True))
        miscalibration = calibration_error(confidence, answers == truth, truth).value
        rows.append([f"cuedid, {evidence}", *errors(answers), f"{miscalibration:.3f}"])
    for peer in peers:
        answers = np.concatenate([memory.cache(peer_answers)(peer, folder, task.label, seed) for seed in seeds])
        rows.append([peer, *errors(answers), ""])
    columns = ["Method", "Errors %", "Held-out people %", "Calibration error"]
    return Table(f"{task.label}: {len(truth)} probes in {len(seeds)} splits", columns, rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--cache", type=Path, help="keeps the peers' answers, which take most of the time")
    args = parser.parse_args()
    for task in TASKS:
        table = compare(task, args.folder, range(args.splits), args.peers, Memory(args.cache, verbose=0))
        print(table.text(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
