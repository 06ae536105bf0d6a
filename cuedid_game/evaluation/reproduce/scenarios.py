"""Table II: Login and Smart home from one response."""

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.report.document import Block, Note
from cuedid_game.evaluation.reproduce import methods
from cuedid_game.evaluation.reproduce.accuracy import accuracies, measure_rows
from cuedid_game.evaluation.reproduce.bench import (
    ACTION3D,
    BODYLOGIN,
    MSRC12,
    UCFKINECT,
    UTKINECT,
    Bench,
    Finding,
)
from cuedid_game.evaluation.reproduce.comparison import LOGIN, SMART_HOME, Comparison, comparison_table

TITLE = "Login and Smart home (Table II)"

PUBLISHED: dict[str, dict[str, tuple[float | None, float | None]]] = {
    MSRC12: {methods.PYRAMID_L2: (97, 93), methods.PYRAMID_LDA: (98, 95), methods.OURS: (None, None)},
    ACTION3D: {methods.PYRAMID_L2: (93, 90), methods.OURS: (None, None)},
    UTKINECT: {methods.PYRAMID_L2: (58, 57), methods.OURS: (None, None)},
    UCFKINECT: {methods.PYRAMID_L2: (92, 91), methods.PYRAMID_LDA: (96, 95)},
}
PUBLISHED_ON_CUEDID = {methods.BY_CUE_L2: 65.2, methods.BY_LIMB_L2: 53.8}
SCENARIOS = (LOGIN, SMART_HOME)


def run(bench: Bench) -> Finding:
    with_bones = [
        Comparison(dataset, scenario, method, figures[column])
        for dataset, by_method in PUBLISHED.items()
        for column, scenario in enumerate(SCENARIOS)
        for method, figures in by_method.items()
    ]
    with_bones.append(Comparison(BODYLOGIN, LOGIN, methods.PYRAMID_LDA, 95.7))
    motion_only = [
        Comparison(MSRC12, scenario, method)
        for scenario in SCENARIOS
        for method in (methods.PYRAMID_MOTION, methods.OURS_MOTION)
    ]
    rows = measure_rows(bench, with_bones + motion_only)
    with_bones, motion_only = rows[: len(with_bones)], rows[len(with_bones) :]
    cuedid = [Comparison("CuedId", "Interactive", *figure) for figure in PUBLISHED_ON_CUEDID.items()]
    if bench.returning_players:
        cuedid += _measure_store(bench, bench.returning_players)
    blocks: list[Block] = [
        "One response names one of the enrolled. Login is told the action; Smart home is not. Four instances of each "
        "person and action enrol on MSRC-12, and one on the two small sets. From a store, half of them enrol, up to "
        "the seven of the paper's own recordings.",
        Note(
            "The paper's split is random, so a probe's near copy from the same recording is often enrolled. "
            "The evaluate command measures across recordings, which is harder."
        ),
        comparison_table("Table II: 60 poses, bone lengths kept", with_bones),
        comparison_table("The same with bone lengths removed, which the paper does not report", motion_only),
        comparison_table("Table II, last column: the paper's own recordings of the game, and your store's", cuedid),
    ]
    return Finding(blocks, {"bones_kept": with_bones, "motion_only": motion_only, "game": cuedid})


def _measure_store(bench: Bench, store: Dataset) -> list[Comparison]:
    names = [*PUBLISHED_ON_CUEDID, methods.OURS_MOTION]
    measured = accuracies(bench, store, [(method, LOGIN) for method in names])
    label = f"{store.name}: {len(set(store.people))} {store.origin}"
    return [Comparison(label, "Interactive", method, measured=measured[method, LOGIN]) for method in names]
