"""The tables of an evaluation, for its report and for the terminal."""

from collections.abc import Mapping

from cuedid_game.evaluation.metrics import Estimate
from cuedid_game.evaluation.report.document import Table
from cuedid_game.evaluation.study.summary import OneResponse, Summary, Verdicts

STRATEGIES = {"information-gain": "Information gain", "random": "Random cues"}
VERDICT_ROWS = {
    "named_rightly": "Enrolled, named rightly",
    "named_wrongly": "Enrolled, named wrongly",
    "called_stranger": "Enrolled, called a stranger",
    "undecided": "Enrolled, undecided",
    "cues": "Enrolled, cues to a verdict",
    "seconds": "Enrolled, seconds to a verdict",
    "strangers_named": "Strangers, named",
    "strangers_told": "Strangers, told so",
    "strangers_undecided": "Strangers, undecided",
    "stranger_cues": "Strangers, cues to a verdict",
}
DETAIL_ROWS = ("strangers_undecided", "stranger_cues")
N_CONFUSIONS = 10


def overview(summaries: Mapping[str, Summary], strategy: str) -> Table:
    singles = [summary.one_response for summary in summaries.values() if summary.one_response]
    rows = [
        ["Errors from one response", *(single.errors.percent() for single in singles)],
        ["Calibration error", *(single.calibration_error.number(3) for single in singles)],
    ] * bool(singles)
    for name in (name for name in VERDICT_ROWS if name not in DETAIL_ROWS):
        estimates = [getattr(summary.verdicts[strategy], name) for summary in summaries.values()]
        rows.append([VERDICT_ROWS[name], *map(_figure, estimates)])
    return Table("Main results, with 95% intervals", ["Evidence", *map(str.capitalize, summaries)], rows)


def one_response(singles: Mapping[str, OneResponse]) -> Table:
    rows = [
        [evidence.capitalize(), *_with_count(single.errors), single.calibration_error.number(3)]
        for evidence, single in singles.items()
    ]
    return Table("One response", ["Evidence", "Errors", "Responses", "Expected calibration error"], rows)


def after_each_cue(summary: Summary, evidence: str, folded: bool = False) -> Table:
    columns, curves = ["Cues"], []
    for name, title in (("true_probability", "P(true)"), ("hit_rate", "Hit rate")):
        for strategy, after in summary.after_each_cue.items():
            columns.append(f"{title}, {STRATEGIES[strategy].lower().removesuffix(' cues')}")
            curves.append(
                [
                    Estimate(mean, low, high, after.n_games)
                    for mean, low, high in zip(*getattr(after, name), strict=True)
                ]
            )
    rows = [[step, *(point.percent() for point in points)] for step, points in enumerate(zip(*curves, strict=True), 1)]
    caption = f"After each cue ({evidence}): the true person's probability, and how often they lead"
    return Table(caption, columns, rows, folded=folded)


def verdicts(by_strategy: Mapping[str, Verdicts], evidence: str, folded: bool) -> Table:
    rows = [
        [title, *(cell for each in by_strategy.values() for cell in _with_count(getattr(each, name)))]
        for name, title in VERDICT_ROWS.items()
    ]
    columns = [cell for strategy in by_strategy for cell in (STRATEGIES[strategy], "Games")]
    return Table(f"Verdicts ({evidence})", ["Players", *columns], rows, folded=folded)


def errors_by(label: str, errors: Mapping[str, Mapping[str, Estimate]], folded: bool) -> Table:
    """``errors`` is keyed by the kind of evidence, then by the value of ``label``."""
    rows = [
        [name, *(cell for each in errors.values() for cell in _with_count(each[name]))]
        for name in next(iter(errors.values()))
    ]
    columns = [cell for evidence in errors for cell in (evidence.capitalize(), "Errors")]
    return Table(f"Errors by {label}, with counts", [label.capitalize(), *columns], rows, folded=folded)


def confusions(single: OneResponse, evidence: str) -> Table:
    rows = [[each.person, each.taken_for, f"{each.count:,} of {each.n:,}"] for each in single.confusions[:N_CONFUSIONS]]
    caption = f"The most frequent confusions ({evidence})"
    return Table(caption, ["Person", "Taken for", "Responses"], rows, n_labels=2, folded=True)


def _figure(estimate: Estimate) -> str:
    return estimate.number() if estimate.count is None else estimate.percent()


def _with_count(estimate: Estimate) -> tuple[str, str]:
    return _figure(estimate), f"{estimate.n:,}" if estimate.count is None else f"{estimate.count:,} of {estimate.n:,}"
