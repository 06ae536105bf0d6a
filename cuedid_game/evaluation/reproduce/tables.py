"""Tables II to VI: how often one response names the right person, published and measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cuedid_game.evaluation import rates
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.datasets.public import ACTION3D, MSRC12, NTU, UTKINECT
from cuedid_game.evaluation.metrics import Estimate
from cuedid_game.evaluation.report import Block, Note, Table
from cuedid_game.evaluation.reproduce import inputs as methods
from cuedid_game.evaluation.reproduce.classifiers import CLASSIFIERS
from cuedid_game.evaluation.reproduce.inputs import METHODS, Inputs, Measurement, NotRunError, paper_split
from cuedid_game.evaluation.runner import Fold
from cuedid_game.evaluation.splits import cross_view as camera_split

LOGIN, SMART_HOME = SCENARIOS = "Login", "Smart home"
UCFKINECT, BODYLOGIN = "UCFKinect", "BodyLogin"  # No reader: their published figures are only quoted.
ESTIMATORS = METHODS | CLASSIFIERS

TABLE_2: dict[str, dict[str, tuple[float | None, float | None]]] = {
    MSRC12: {methods.PYRAMID_L2: (97, 93), methods.PYRAMID_LDA: (98, 95), methods.OURS: (None, None)},
    ACTION3D: {methods.PYRAMID_L2: (93, 90), methods.OURS: (None, None)},
    UTKINECT: {methods.PYRAMID_L2: (58, 57), methods.OURS: (None, None)},
    UCFKINECT: {methods.PYRAMID_L2: (92, 91), methods.PYRAMID_LDA: (96, 95)},
}
TABLE_2_ON_CUEDID = {methods.BY_CUE_L2: 65.2, methods.BY_LIMB_L2: 53.8}
TABLES_3_AND_4 = {
    "kNN": (84.11, 68.00, 46.89, 84.06),
    "SVM, linear": (91.99, 87.69, 41.89, 90.35),
    "SVM, radial": (93.97, 87.12, 46.11, 93.16),
    "Random forest": (94.09, 90.68, 46.67, 98.09),
    "Cov3DJ": (83.74, 78.83, 29.22, 74.84),
    "DTW": (97.54, 97.55, 64.00, 96.13),
    "Hough forest": (99.44, 99.78, 73.00, 99.65),
}
TABLES_3_AND_4_PAPER = (
    (methods.PYRAMID_LDA, 95),
    (methods.PYRAMID_L2, 90),
    (methods.PYRAMID_L2, 57),
    (methods.PYRAMID_LDA, 95),
)
TABLE_5 = {
    methods.SPLINE_L2: 82.0,
    methods.SPLINE_LDA: 92.0,
    "IndRNN": 92.76,
    methods.PYRAMID_L2: 93.0,
    methods.PYRAMID_LDA: 95.0,
    methods.OURS: None,
}
TABLE_6_QUOTED = {
    "Skeleton features": 21.0,
    "Anthropometric measures": 28.6,
    "3-layer LSTM": 43.5,
    "Multi-task RNN, separate nets": 47.6,
    "Multi-task RNN, late split": 65.2,
    "IndRNN": 67.53,
}


@dataclass(frozen=True)
class TableRow:
    """One row of a table. ``published`` is in percent, as printed. A row that ``is_quoted`` has no code here."""

    dataset: str
    scenario: str
    method: str
    published: float | None = None
    measured: Estimate | None = None
    is_quoted: bool = False


def scenarios(inputs: Inputs) -> Measurement:
    with_bones = [
        TableRow(dataset, scenario, method, figures[column])
        for dataset, by_method in TABLE_2.items()
        for column, scenario in enumerate(SCENARIOS)
        for method, figures in by_method.items()
    ]
    with_bones.append(TableRow(BODYLOGIN, LOGIN, methods.PYRAMID_LDA, 95.7))
    motion_only = [
        TableRow(MSRC12, scenario, method)
        for scenario in SCENARIOS
        for method in (methods.PYRAMID_MOTION, methods.OURS_MOTION)
    ]
    rows = _measure(inputs, with_bones + motion_only)
    with_bones, motion_only = rows[: len(with_bones)], rows[len(with_bones) :]
    cuedid = [TableRow("CuedId", "Interactive", *figure) for figure in TABLE_2_ON_CUEDID.items()]
    if store := inputs.returning_players:
        measured = _accuracies(inputs, store, [*TABLE_2_ON_CUEDID, methods.OURS_MOTION], LOGIN)
        label = f"{store.name}: {len(set(store.people))} {store.origin}"
        cuedid += [TableRow(label, "Interactive", method, measured=each) for method, each in measured.items()]
    blocks: list[Block] = [
        "One response names one of the enrolled. Login is told the action; Smart home is not. Four instances of each "
        "person and action enrol on MSRC-12, and one on the two small sets. From a store, half of them enrol, up to "
        "the seven of the paper's own recordings.",
        Note(
            "The paper's split is random, so a probe's near copy from the same recording is often enrolled. "
            "The evaluate command measures across recordings, which is harder."
        ),
        _table("Table II: 60 poses, bone lengths kept", with_bones),
        _table("The same with bone lengths removed, which the paper does not report", motion_only),
        _table("Table II, last column: the paper's own recordings of the game, and your store's", cuedid),
    ]
    return Measurement(blocks, {"bones_kept": with_bones, "motion_only": motion_only, "game": cuedid})


def baselines(inputs: Inputs) -> Measurement:
    rows = []
    for column, name in enumerate((MSRC12, ACTION3D, UTKINECT, UCFKINECT)):
        rows += [TableRow(name, SMART_HOME, method, figures[column]) for method, figures in TABLES_3_AND_4.items()]
        rows += [
            TableRow(name, SMART_HOME, *TABLES_3_AND_4_PAPER[column]),
            TableRow(name, SMART_HOME, methods.OURS),
        ]
    rows = _measure(inputs, rows)
    blocks: list[Block] = [
        "The splits of Table II, with bone lengths kept and the action unknown. The paper gives no settings for the "
        "other classifiers, so ours need not match theirs. The Hough forest holds the best published figures.",
        _table("Tables III and IV", rows),
    ]
    return Measurement(blocks, {"rows": rows})


def variants(inputs: Inputs) -> Measurement:
    rows = _measure(inputs, [TableRow(MSRC12, SMART_HOME, *figure) for figure in TABLE_5.items()])
    return Measurement([_table("Table V: 60 poses, bone lengths kept", rows)], {"rows": rows})


def cross_view(inputs: Inputs) -> Measurement:
    rows = [
        TableRow(NTU, scenario, *figure)
        for scenario, published in ((LOGIN, 50.92), (SMART_HOME, 41.37))
        for figure in ((methods.TURNED, published), (methods.OURS, None))
    ]
    rows = _measure(inputs, rows + [TableRow(NTU, SMART_HOME, *figure) for figure in TABLE_6_QUOTED.items()])
    blocks: list[Block] = [
        "Cameras 2 and 3 enrol, and camera 1 probes. The paper recognised the action with an IndRNN here; this run "
        "uses the JP-SVM, as on the other data sets.",
        _table("Table VI: bone lengths kept", rows),
    ]
    return Measurement(blocks, {"rows": rows})


def _measure(inputs: Inputs, rows: Sequence[TableRow]) -> list[TableRow]:
    """``rows`` with the accuracy of each method that has code here, on each data set that is at hand."""
    measured = {}
    for case in dict.fromkeys((row.dataset, row.scenario) for row in rows if inputs.has(row.dataset)):
        names = [row.method for row in rows if (row.dataset, row.scenario) == case and row.method in ESTIMATORS]
        measured[case] = _accuracies(inputs, inputs.dataset(case[0]), names, case[1])
    return [
        replace(
            row,
            measured=measured.get((row.dataset, row.scenario), {}).get(row.method),
            is_quoted=row.method not in ESTIMATORS,
        )
        for row in rows
    ]


def _accuracies(inputs: Inputs, dataset: Dataset, names: Sequence[str], scenario: str) -> dict[str, Estimate]:
    """On the paper's splits. What an earlier table measured is not run again."""
    known = inputs.shared.setdefault((dataset, scenario), {})
    if new := {name: ESTIMATORS[name] for name in names if name not in known}:
        splits = [camera_split(dataset)] if dataset.name == NTU else [paper_split(dataset, k) for k in inputs.seeds]
        if not np.isin(dataset.people[splits[0].probes], dataset.people[splits[0].enrolled]).any():
            raise NotRunError(f"Nobody has both clips to enrol and probes. Unpack the whole of {dataset.name}.")
        results = inputs.run(new, dataset, map(Fold, splits), action_known=scenario == LOGIN)
        known |= {name: rates.accuracy(each.probes) for name, each in results.items()}
    return {name: known[name] for name in names}


def _table(caption: str, comparisons: Sequence[TableRow]) -> Table:
    columns = ["Data set", "Scenario", "Method", "Published", "Measured (95% interval)", "Right / probes"]
    return Table(caption, columns, [_cells(comparison) for comparison in comparisons], n_labels=3)


def _cells(row: TableRow) -> list[str]:
    cells = [row.dataset, row.scenario, row.method, "" if row.published is None else f"{row.published:g}%"]
    if row.measured is None:
        return [*cells, "quoted only" if row.is_quoted else "not run", ""]
    return [*cells, row.measured.percent(2), f"{row.measured.count:,} / {row.measured.n:,}"]
