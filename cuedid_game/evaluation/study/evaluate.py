"""Evaluate a recogniser on a data set or a store."""

from functools import partial
from pathlib import Path
from typing import Any

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.folders import read_dataset
from cuedid_game.evaluation.datasets.stored import read_store
from cuedid_game.evaluation.parallel import run_all
from cuedid_game.evaluation.study.design import design
from cuedid_game.evaluation.study.evaluation import Evaluation
from cuedid_game.evaluation.study.scores import Scores, enrol, score_round
from cuedid_game.evaluation.study.settings import Settings
from cuedid_game.evaluation.study.summary import summarise
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.storage.store import FILE_NAME, Store


def evaluate(
    data: Dataset | Store | Path | str,
    *,
    source: str | None = None,
    jobs: int = -1,
    progress: bool = False,
    **options: Any,
) -> Evaluation:
    """Measure how well people are recognised in ``data``: a data set, a store, or the folder of either.

    ``source`` chooses among a store's kinds of source, and ``jobs`` is the number of processes. The other options
    are those of `Settings`.
    """
    if isinstance(options.get("evidence"), str):
        options["evidence"] = (options["evidence"],)
    settings = Settings(**options)
    if isinstance(data, str | Path):
        folder = Path(data).expanduser()
        data = Store(folder) if (folder / FILE_NAME).is_file() else read_dataset(folder, progress=progress)
    dataset = read_store(data, source, progress=progress) if isinstance(data, Store) else data
    plan = design(dataset, settings)

    for evidence in settings.evidence:  # The model is dropped, but the features stay on the clips for every split.
        enrol(settings.recognizer(evidence), dataset.take(dataset.people != STRANGER))
    work = partial(score_round, dataset=dataset, settings=settings)
    rounds = run_all(work, plan.rounds, "Scoring splits", jobs=jobs, progress=progress)

    scores = {evidence: sum((each[evidence] for each in rounds), Scores()) for evidence in settings.evidence}
    summaries = {evidence: summarise(each, plan.n_people, settings.strategies) for evidence, each in scores.items()}
    return Evaluation(dataset, settings, plan, scores, summaries, data if isinstance(data, Store) else None)
