"""The words of an evaluation's report, around its tables and plots."""

from collections.abc import Iterator, Mapping

from cuedid_game.evaluation.report.document import Block, Note, Plot, Section
from cuedid_game.evaluation.study import plots, tables
from cuedid_game.evaluation.study.design import Design
from cuedid_game.evaluation.study.scores import Scores
from cuedid_game.evaluation.study.settings import Settings
from cuedid_game.evaluation.study.summary import OneResponse, Summary

Summaries = Mapping[str, Summary]
Singles = Mapping[str, OneResponse]

READING = (
    "Motion is movement with bone lengths removed, and body is bone lengths alone. Brackets, bars and shading are 95% "
    "intervals from resampling people. Counts add up over the splits, which may use a response more than once."
)


def report(
    summaries: Summaries, scores: Mapping[str, Scores], design: Design, settings: Settings, notes: list[str]
) -> list[Section]:
    overview = tables.overview(summaries, settings.strategies[0])
    singles = {evidence: each.one_response for evidence, each in summaries.items() if each.one_response}
    verdicts = Section("Verdicts", list(_verdicts(summaries, scores, design, settings)))
    summary = Section("Summary", [design.description, *map(Note, notes), overview, READING])
    if not singles:
        return [summary, verdicts]
    return [
        summary,
        Section("One response", list(_one_response(singles, design))),
        Section("Cue by cue", list(_cue_by_cue(summaries, settings))),
        verdicts,
        Section("Where the errors are", list(_errors(singles))),
    ]


def _one_response(singles: Singles, design: Design) -> Iterator[Block]:
    yield f"Each probe is scored on its own against all {design.n_people} people, given that it is one of them."
    yield Plot(
        "one-response",
        plots.one_response(singles),
        "Left: how often the true person is among the most probable few. Right: how often the most probable person "
        "is the true one, against the probability given to them. A calibrated recogniser follows the diagonal. "
        f"Bins of fewer than {plots.MIN_BIN} responses are not drawn.",
    )
    yield tables.one_response(singles)


def _cue_by_cue(summaries: Summaries, settings: Settings) -> Iterator[Block]:
    n_games = next(iter(summaries.values())).after_each_cue[settings.strategies[0]].n_games
    yield (
        f"The game's own engine plays {n_games:,} identifications for each way of choosing cues, with everyone "
        f"enrolled. Each cue is answered by a recorded response that this game has not used yet, and play goes on to "
        f"cue {settings.max_cues} whatever the verdict."
    )
    yield Plot(
        "cue-by-cue",
        plots.cue_by_cue(summaries),
        "Top: the mean posterior probability of the true person. Bottom: how often they lead the enrolled people.",
    )
    for evidence, summary in summaries.items():
        yield tables.after_each_cue(summary, evidence, folded=True)


def _verdicts(
    summaries: Summaries, scores: Mapping[str, Scores], design: Design, settings: Settings
) -> Iterator[Block]:
    yield (
        f"People enrolled in each split: {design.n_people - design.n_strangers}. Held out whole, in turns, to play "
        f"strangers: {design.n_strangers}. A game ends at its verdict or at cue {settings.max_cues}. Seconds are the "
        "length of the responses, without the rests between them."
    )
    for number, (evidence, summary) in enumerate(summaries.items()):
        yield tables.verdicts(summary.verdicts, evidence, folded=number > 0)
    strategy = settings.strategies[0]
    if any(summary.trade_off for summary in summaries.values()):
        yield Plot(
            "misses-and-false-accepts",
            plots.trade_off(summaries, strategy),
            "Misses against false accepts, as the probability at which a player is named varies. Markers show the "
            "setting in use. Both axes are linear up to 1% and logarithmic above.",
        )
    yield Plot(
        "time-to-verdict",
        plots.time_to_verdict({evidence: each.games("open", strategy) for evidence, each in scores.items()}),
        "The share of games that have reached the right verdict: the player's own name, or that they are a stranger.",
    )


def _errors(singles: Singles) -> Iterator[Block]:
    yield "These are errors from one response, with everyone enrolled."
    by_person = {evidence: single.errors_by_person for evidence, single in singles.items()}
    by_cue = {evidence: single.errors_by_cue for evidence, single in singles.items()}
    for label, errors in (("person", by_person), ("cue", by_cue)):
        caption = f"Errors by {label}, worst first." + _cut(len(next(iter(errors.values()))), "worst")
        if label == "person":
            caption += " One person cannot be resampled, so these bars treat their responses as independent."
        yield Plot(f"errors-by-{label}", plots.errors_by(label, errors), caption)
        yield tables.errors_by(label, errors, folded=True)

    by_days = {evidence: single.errors_by_days for evidence, single in singles.items()}
    if any(by_days.values()):
        caption = "Errors by the days from a person's last enrolled visit to the probe."
        yield Plot("errors-by-days", plots.errors_by_days(by_days), caption)
        yield tables.errors_by("days elapsed", by_days, folded=True)
    else:
        yield Note("This data carries no dates, so errors by days elapsed cannot be shown.")

    confused = {evidence: single for evidence, single in singles.items() if single.confusions}
    if not confused:
        yield "Nobody was taken for anybody else."
        return
    evidence, single = next(iter(confused.items()))
    n_involved = len({name for each in single.confusions for name in (each.person, each.taken_for)})
    caption = f"Who is taken for whom ({evidence}). Right answers and people who are never confused are left out."
    yield Plot("confusions", plots.confusions(single.confusions), caption + _cut(n_involved, "most confused"))
    for evidence, single in confused.items():
        yield tables.confusions(single, evidence)


def _cut(n_names: int, which: str) -> str:
    return f" Only the {plots.MAX_NAMES} {which} of {n_names} are drawn." if n_names > plots.MAX_NAMES else ""
