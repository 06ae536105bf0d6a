"""Who stands in for the people of the paper's own CuedId data set, which was never published."""

from math import comb

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.report.document import Note
from cuedid_game.evaluation.reproduce.bench import MSRC12, Bench
from cuedid_game.evaluation.reproduce.trials import Crowd

PAPER_PEOPLE, PAPER_CROWD = 22, 170
ENROLLED_SHARE = 0.76
"""22 of MSRC-12's 29."""

STAND_IN = Note(
    "The paper's figure is of its own CuedId data set, which is not public. MSRC-12 stands in for it, as does your "
    "store if three people in it have played twice, so the published figures are no like-for-like comparison. "
    "Virtual people are blends of two enrolled ones and support no claim about real crowds."
)


def stand_ins(bench: Bench) -> list[Crowd]:
    """For each data set, its own people and then the same grown towards 170."""
    datasets = [bench.returning_players] if bench.returning_players else []
    if bench.has(MSRC12) or not datasets:
        datasets.insert(0, bench.dataset(MSRC12))
    return [crowd for dataset in datasets for crowd in _crowds(dataset)]


def _crowds(dataset: Dataset) -> list[Crowd]:
    n_real = min(PAPER_PEOPLE, int(ENROLLED_SHARE * len(set(dataset.people))))
    n_virtual = min(PAPER_CROWD - n_real, comb(n_real, 2))
    return [Crowd(dataset, n_real, n_added) for n_added in (0, n_virtual)]
