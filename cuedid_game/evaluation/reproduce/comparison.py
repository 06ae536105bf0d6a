"""Published accuracies beside measured ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.metrics import Estimate, rate
from cuedid_game.evaluation.report.document import Table

LOGIN, SMART_HOME = "Login", "Smart home"


@dataclass(frozen=True)
class Comparison:
    """One row of a table. ``published`` is in percent, as printed. A row that ``is_quoted`` has no code here."""

    dataset: str
    scenario: str
    method: str
    published: float | None = None
    measured: Estimate | None = None
    is_quoted: bool = False


def pooled_rate(dataset: Dataset, outcomes: Sequence[tuple[np.ndarray, np.ndarray]]) -> Estimate:
    """The accuracy over several splits, from each one's probe rows and whether they were named rightly."""
    probes, right = map(np.concatenate, zip(*outcomes, strict=True))
    return rate(right, dataset.people[probes], n_distinct=len(np.unique(probes)))


def comparison_table(caption: str, comparisons: Sequence[Comparison]) -> Table:
    columns = ["Data set", "Scenario", "Method", "Published", "Measured (95% interval)", "Right / probes"]
    return Table(caption, columns, [_cells(comparison) for comparison in comparisons], n_labels=3)


def _cells(row: Comparison) -> list[str]:
    cells = [row.dataset, row.scenario, row.method, "" if row.published is None else f"{row.published:g}%"]
    if row.measured is None:
        return [*cells, "quoted only" if row.is_quoted else "not run", ""]
    return [*cells, row.measured.percent(2), f"{row.measured.count:,} / {row.measured.n:,}"]
