"""Table VI: NTU RGB+D, enrolled from two cameras and probed from the third."""

from dataclasses import replace

import numpy as np

from cuedid_game.evaluation.progress import track
from cuedid_game.evaluation.report.document import Block
from cuedid_game.evaluation.reproduce import methods
from cuedid_game.evaluation.reproduce.accuracy import score_split
from cuedid_game.evaluation.reproduce.bench import NTU, Bench, Finding, NotRunError
from cuedid_game.evaluation.reproduce.comparison import LOGIN, SMART_HOME, Comparison, comparison_table, pooled_rate
from cuedid_game.evaluation.splits import Split, cross_view

TITLE = "Across views (Table VI)"

QUOTED = {
    "Skeleton features": 21.0,
    "Anthropometric measures": 28.6,
    "3-layer LSTM": 43.5,
    "Multi-task RNN, separate nets": 47.6,
    "Multi-task RNN, late split": 65.2,
    "IndRNN": 67.53,
}
ROWS = (
    Comparison(NTU, LOGIN, methods.TURNED, 50.92),
    Comparison(NTU, LOGIN, methods.OURS),
    Comparison(NTU, SMART_HOME, methods.TURNED, 41.37),
    Comparison(NTU, SMART_HOME, methods.OURS),
)


def run(bench: Bench) -> Finding:
    rows = _measure(bench) if bench.has(NTU) else list(ROWS)
    rows += [Comparison(NTU, SMART_HOME, *figure, is_quoted=True) for figure in QUOTED.items()]
    blocks: list[Block] = [
        "Cameras 2 and 3 enrol, and camera 1 probes. The paper recognised the action with an IndRNN here; this run "
        "uses the JP-SVM, as on the other data sets.",
        comparison_table("Table VI: bone lengths kept", rows),
    ]
    return Finding(blocks, {"rows": rows})


def _measure(bench: Bench) -> list[Comparison]:
    dataset = bench.dataset(NTU)
    views = cross_view(dataset)
    probes = views.probes[np.isin(dataset.people[views.probes], dataset.people[views.enrolled])]
    if not len(probes):
        raise NotRunError(f"It needs people whom both camera 1 and another filmed. Unpack the whole of {NTU}.")
    rows = []
    for row in track(ROWS, "Cross-view cases", len(ROWS), bench.progress):
        (outcome,) = score_split(dataset, [(row.method, row.scenario)], Split(views.enrolled, probes)).values()
        rows.append(replace(row, measured=pooled_rate(dataset, [outcome])))
    return rows
