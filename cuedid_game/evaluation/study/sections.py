"""The words and tables of an evaluation's report."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from math import isnan
from typing import TYPE_CHECKING

from cuedid_game.evaluation.datasets.dataset import DAYS
from cuedid_game.evaluation.metrics import Difference, Estimate
from cuedid_game.evaluation.plots import STRATEGIES
from cuedid_game.evaluation.rates import MEANS, MEASURES, cell
from cuedid_game.evaluation.report import INTERVALS, Block, Note, Plot, Section, Table
from cuedid_game.evaluation.study import plots
from cuedid_game.evaluation.study.summary import Figures, Measures, Summary, main_games

if TYPE_CHECKING:
    from cuedid_game.evaluation.study.evaluate import Evaluation

N_CONFUSIONS, MOST_NAMES = 10, 8
OF_WALKS = ("cues", "seconds", "stranger_cues")
"""Not shown for walks, which have no cues and are judged whole."""
WALK_WORDS = {
    MEASURES["errors"]: "Errors from one walk",
    "Responses (people)": "Walks ranked (people)",
    "Games of the enrolled (people)": "Verdicts on the enrolled (people)",
    "Games of strangers (people)": "Verdicts on strangers (people)",
}


def sections(study: "Evaluation") -> list[Section]:
    """Those that the data has nothing for are left out."""
    parts = {
        "Summary": _summary(study),
        "Live verdicts": _live(study),
        **{f"By {_title(factor)}": _by(study, factor) for factor in study.groups.clips},
        "Differences": _differences(study),
        "Error trade-offs": _trade_offs(study),
        "Cue by cue": _cue_by_cue(study),
        "Where the errors are": _errors(study),
    }
    return [Section(title, blocks) for title, each in parts.items() if (blocks := list(each))]


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """For each name, the distinct start of a file's name that any system takes."""
    stems: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        stem = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]
        stems[name] = stem if stem and stem not in stems.values() else f"{stem}_{number}"
    return stems


def _summary(study: "Evaluation") -> Iterator[Block]:
    plan, arms = study.design, study.arms
    yield Note(study.description)
    yield from map(Note, study.notes)
    columns: Mapping[str, Measures] = study.summaries
    if study.is_mixed and "condition" in study.groups.clips:
        by_condition = {name: each.by["condition"].items() for name, each in study.summaries.items()}
        columns = {f"{key}, {name}": each for name, groups in by_condition.items() for key, each in groups}
    caption = "Main results, with 95% intervals over people (none where they are all alike)"
    yield from _figures(study, caption, {name: each.figures for name, each in columns.items()})
    yield (
        f"Single responses are scored against all {plan.n_people} people. For verdicts, the game's own engine replays "
        f"the recorded responses, with {plan.n_people - plan.n_strangers} people enrolled and {plan.n_strangers} held "
        "out whole, in turns, to play strangers. An undecided game counts with its full length, and seconds leave out "
        f"the rests. Counts add up over the splits, which may use a response more than once. {INTERVALS}"
    )
    if study.dataset.sessions is None:
        yield "This data does not record failed attempts, so the failure to acquire is unknown."
    else:
        yield "A failure to acquire is an asteroid that was missed, or whose hit was flawed. No other rate has them."
    ran = [
        [name, ", ".join(arm.conditions) or "all", arm.evidence[name] or "walk", text]
        for arm in arms
        for name, texts in arm.ran.items()
        for text in texts
    ]
    yield Table("What ran", ["Column", "Conditions", "Evidence", "Method"], ran, n_labels=4)
    yield "Motion is movement with bone lengths removed, and body is bone lengths alone."
    shown = {"false_accept_rate": "False-accept rate", "threshold": "Threshold"}
    shown |= {} if arms[0].walks else {"strategy": "Cues by", "max_cues": "Cue limit"}
    rows = [[title, *(arm.as_json()[name] or "from the rate" for arm in arms)] for name, title in shown.items()]
    names = [", ".join(arm.conditions) or "No condition" for arm in arms] if len(arms) > 1 else ["All probes"]
    yield Table("Settings", ["", *names], rows, n_labels=len(arms) + 1)
    if DAYS in study.groups.clips:
        everyone = set(study.dataset.people[plan.closed[0].enrolled])
        came = {
            day: set(study.dataset.people[rows])
            for day, rows in study.groups.clips.groupby(DAYS, observed=True).groups.items()
        }
        rows = [[day, len(people), _some(sorted(everyone - people))] for day, people in came.items()]
        yield Table(f"Who came back, of {len(everyone)} enrolled", ["Days later", "People", "Absent"], rows, 3)


def _live(study: "Evaluation") -> Iterator[Block]:
    if study.live:
        yield (
            "What the game answered at the time, with the gallery of that day, in the identifications whose player is "
            "known. Everything else in this report is replayed."
        )
        yield from _figures(study, "Live verdicts", {"All": study.live.figures})
        for factor, groups in study.live.by.items():
            yield from _figures(
                study, f"Live verdicts by {_title(factor)}", groups, folded=factor not in ("condition", DAYS)
            )


def _by(study: "Evaluation", factor: str) -> Iterator[Block]:
    caption = f"By {_title(factor)}. Above, each method. Below, the curves of '{study.main}' in each group."
    if study.summaries[study.main].one_response:
        name = f"by-{file_stems(study.groups.clips)[factor]}"
        yield Plot(name, partial(plots.by_factor, factor, study.summaries, study.main), caption)
    for name in (study.main, *(name for name in study.summaries if name != study.main)):
        groups = {group: each.figures for group, each in study.summaries[name].by[factor].items()}
        yield from _figures(study, f"By {_title(factor)} ({name})", groups, folded=name != study.main)
    if factor == "condition":
        yield "Each condition's own strangers set the threshold behind its FNIR."
    else:
        yield "The threshold behind each FNIR is the same for all groups: the strangers of every group set it."


def _differences(study: "Evaluation") -> Iterator[Block]:
    if study.differences:
        yield (
            "Each person counts once, with their own mean, so a difference need not be that of the figures above. "
            "Intervals are Student's where the same people did both, and Welch's otherwise. There is none where "
            "people are all alike, or too few. They are not corrected for the number of comparisons."
        )
    for topic, found in study.differences.items():
        columns = ["Measure", "Comparison", "Design", "People", "Difference"]
        of_main = "" if topic == "methods" or topic.endswith(", live") else f" ({study.main})"
        rows = [_difference(each) for each in found if not (study.arms[0].walks and each.measure in OF_WALKS)]
        yield Table(f"Differences: {topic}{of_main}", columns, rows, n_labels=3)


def _difference(found: Difference) -> list[object]:
    figure = found.estimate.number() if found.measure in MEANS else found.estimate.number(1, 100, " points")
    figure += " (no interval)" * isnan(found.estimate.low)
    design = "paired" if found.paired else "between people"
    return [MEASURES[found.measure], f"{found.of} minus {found.against}", design, found.estimate.n_people, figure]


def _trade_offs(study: "Evaluation") -> Iterator[Block]:
    if not study.summaries[study.main].one_response:
        return
    yield Plot(
        "one-response",
        partial(plots.one_response, study.summaries),
        "From one response. Left: how often the true person is among the most probable few. Right: how often the "
        "most probable person is the true one, against the probability given to them. A calibrated recogniser follows "
        f"the diagonal. Bins of fewer than {plots.MIN_BIN} responses are not drawn.",
    )
    if study.is_mixed:
        return
    yield Plot(
        "det",
        partial(plots.det, study.summaries),
        "Left: one response is compared with one person. Its score is their log odds among the enrolled, so the "
        "impostors are people whom the model knows, which flatters this curve and the equal error rate. Right: a "
        "game names whoever reaches the highest odds, if those pass the threshold. Its strangers are unknown to the "
        "model. The axes are linear up to 1% and logarithmic above.",
    )


def _cue_by_cue(study: "Evaluation") -> Iterator[Block]:
    if study.arms[0].walks:
        return
    if study.summaries[study.main].after_each_cue:
        yield (
            "Everyone is enrolled, and play goes on to the cue limit whatever the verdict. No response is used twice "
            "in a game. Each point is the mean of the games that had so many responses; the tables count them."
        )
        caption = "Top: the mean posterior probability of the true person. Bottom: how often they lead the enrolled."
        yield Plot("cue-by-cue", partial(plots.cue_by_cue, study.summaries), caption)
        yield from (_after_each_cue(each, name, name != study.main) for name, each in study.summaries.items())
    games = {name: main_games(results) for name, results in study.results.items()}
    yield Plot(
        "time-to-verdict",
        partial(plots.time_to_verdict, games, max(arm.settings.max_cues for arm in study.arms)),
        "The share of games that have reached the right verdict: the player's own name, or that they are a stranger.",
    )
    for name, summary in study.summaries.items():
        by_strategy = {STRATEGIES[strategy]: vars(each) for strategy, each in summary.verdicts.items()}
        yield from _figures(study, f"Verdicts by strategy ({name})", by_strategy, folded=True)


def _after_each_cue(summary: Summary, name: str, folded: bool) -> Table:
    curves = {
        f"{title}, {STRATEGIES[strategy].lower().removesuffix(' cues')}": getattr(after, curve)
        for curve, title in (("true_probability", "P(true)"), ("hit_rate", "Hit rate"))
        for strategy, after in summary.after_each_cue.items()
    }
    counts = next(iter(curves.values())).n
    rows = [[k + 1, *(curve.at(k).percent() for curve in curves.values()), f"{n:,}"] for k, n in enumerate(counts)]
    return Table(f"After each cue ({name})", ["Cues", *curves, "Games"], rows, folded=folded)


def _errors(study: "Evaluation") -> Iterator[Block]:
    singles = {name: each.one_response for name, each in study.summaries.items() if each.one_response}
    if not singles:
        return
    yield "These are errors from one response, with everyone enrolled. One person's rate has no interval."
    by_person = {name: single.errors_by_person for name, single in singles.items()}
    by_cue = {name: single.errors_by_cue for name, single in singles.items()}
    for label, errors in (("person", by_person), ("cue", by_cue)):
        if len(errors[study.main]) > 1:
            caption = f"Errors by {label}, worst on average first." + _cut(len(errors[study.main]), "worst")
            yield Plot(f"errors-by-{label}", partial(plots.errors_by, label, errors), caption)
            rows = [[key, *(_count(each[key]) for each in errors.values())] for key in errors[study.main]]
            yield Table(f"Errors by {label}", [label.capitalize(), *errors], rows, folded=True)
    if not (confused := singles[study.main].confusions):
        yield f"Nobody was taken for anybody else ({study.main})."
        return
    n_involved = len({name for each in confused for name in (each.person, each.taken_for)})
    caption = f"Who is taken for whom ({study.main}). Right answers and people who are never confused are left out."
    yield Plot("confusions", partial(plots.confusions, confused), caption + _cut(n_involved, "most confused"))
    rows = [[each.person, each.taken_for, f"{each.count:,} of {each.n:,}"] for each in confused[:N_CONFUSIONS]]
    yield Table("The most frequent confusions", ["Person", "Taken for", "Responses"], rows, n_labels=2, folded=True)


def _figures(
    study: "Evaluation", caption: str, columns: Mapping[str, Figures], folded: bool = False
) -> Iterator[Table]:
    """A table of figures that ends with how many people and attempts it rests on, and one of all its counts."""

    def each(measure: str) -> list[Estimate]:
        return [figures.get(measure, Estimate()) for figures in columns.values()]

    shown = [name for name in MEASURES if any(one.count if "ran_out" in name else one.n for one in each(name))]
    shown = [name for name in shown if not (study.arms[0].walks and name in OF_WALKS)]
    rows = [[MEASURES[name], *(cell(name, one) for one in each(name))] for name in shown]
    sizes = {"errors": "Responses", "named_rightly": "Games of the enrolled", "strangers_named": "Games of strangers"}
    for name in (name for name in sizes if name in shown):
        rows.append([f"{sizes[name]} (people)", *(f"{one.n:,} ({one.n_people})" for one in each(name))])
    if study.arms[0].walks:
        rows = [[WALK_WORDS.get(title, title), *cells] for title, *cells in rows]
    yield Table(caption, ["", *columns], rows, folded=folded)
    if not folded:
        counts = [[MEASURES[name], *map(_count, each(name))] for name in shown]
        yield Table("The counts behind these figures", ["", *columns], counts, folded=True)


def _count(estimate: Estimate) -> str:
    return f"from {estimate.n:,}" if estimate.count is None else f"{estimate.count:,} of {estimate.n:,}"


def _title(factor: str) -> str:
    return "days since enrolment" if factor == DAYS else factor


def _some(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMES]) + f" and {len(names) - MOST_NAMES} more" * (len(names) > MOST_NAMES)


def _cut(n_names: int, which: str) -> str:
    return f" Only the {plots.MAX_NAMES} {which} of {n_names} are drawn." if n_names > plots.MAX_NAMES else ""
