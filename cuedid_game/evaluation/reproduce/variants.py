"""Table V: what the metric and the temporal normalisation each add."""

from cuedid_game.evaluation.reproduce import methods
from cuedid_game.evaluation.reproduce.accuracy import measure_rows
from cuedid_game.evaluation.reproduce.bench import MSRC12, Bench, Finding
from cuedid_game.evaluation.reproduce.comparison import SMART_HOME, Comparison, comparison_table

TITLE = "The paper's variants (Table V)"

INDRNN = "IndRNN"
PUBLISHED = {
    methods.SPLINE_L2: 82.0,
    methods.SPLINE_LDA: 92.0,
    INDRNN: 92.76,
    methods.PYRAMID_L2: 93.0,
    methods.PYRAMID_LDA: 95.0,
    methods.OURS: None,
}


def run(bench: Bench) -> Finding:
    rows = [Comparison(MSRC12, SMART_HOME, *figure, is_quoted=figure[0] == INDRNN) for figure in PUBLISHED.items()]
    rows = measure_rows(bench, rows)
    return Finding([comparison_table("Table V: 60 poses, bone lengths kept", rows)], {"rows": rows})
