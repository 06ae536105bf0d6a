"""What enrols, what probes and who plays a stranger: the hardest test that the data supports."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation import splits
from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.splits import Split
from cuedid_game.evaluation.study.settings import Settings
from cuedid_game.recognition.verdict import STRANGER

STRANGER_SHARE = 0.3
FEW_PEOPLE = 10
NOTABLE_SHARE = 0.05


@dataclass(frozen=True)
class Scheme:
    """A kind of split. ``per_cue`` is its usual number of enrolled clips a person and cue; None takes all."""

    split: Callable[[Dataset, int | None, int], Split]
    per_cue: int | None
    description: str
    needs: str
    caveat: str = ""


_NOT_ACROSS_DAYS = "These figures say nothing of accuracy across days"
SCHEMES = {
    "days": Scheme(
        lambda dataset, per_cue, seed: splits.by_time(dataset, np.floor(np.nan_to_num(dataset.days)), per_cue, seed),
        None,
        "The earlier half of each person's days enrols, and their later days probe.",
        needs="someone recorded on two days",
    ),
    "sessions": Scheme(
        lambda dataset, per_cue, seed: splits.by_time(dataset, np.nan_to_num(dataset.days), per_cue, seed),
        None,
        "The earlier half of each person's sessions enrols, and their later sessions probe.",
        needs="someone with two dated sessions",
        caveat=f"{_NOT_ACROSS_DAYS}: a probe may come from the day of its enrolment.",
    ),
    "seated": Scheme(
        splits.standing_to_seated,
        4,
        "People enrol standing and are probed seated.",
        needs="someone recorded both standing and seated",
        caveat=f"{_NOT_ACROSS_DAYS}: a change of posture stands in for a later visit.",
    ),
    "recordings": Scheme(
        splits.across_recordings,
        4,
        "One recording of each person and cue enrols, and their other recordings probe.",
        needs="two recordings of one person and cue",
        caveat=f"{_NOT_ACROSS_DAYS}: another recording, perhaps only minutes apart, stands in for a later visit.",
    ),
    "one-visit": Scheme(
        splits.within_visit,
        None,
        "Two thirds of each person's responses enrol, and the rest probe.",
        needs="two responses of one person",
        caveat="Probes come from the recording that enrolled, which flatters. Record people again on another day.",
    ),
    "random": Scheme(
        splits.random_split,
        4,
        "The paper's split: clips of each person and cue are drawn at random to enrol, and the rest probe.",
        needs="more clips of a person and cue than enrol (try --per-cue 1)",
        caveat="Probes may come from the recording that enrolled, which flatters.",
    ),
    "cameras": Scheme(
        splits.cross_view,
        None,
        "Cameras 2 and 3 enrol, and camera 1 probes.",
        needs="the three cameras of NTU RGB+D",
        caveat="Each probe's very movement is enrolled, as two other cameras saw it.",
    ),
}
HARDEST_FIRST = ("days", "sessions", "seated", "recordings", "one-visit")


@dataclass(frozen=True)
class Round:
    """One split, with everyone enrolled (``closed``) and with strangers held out (``open``)."""

    number: int
    seed: int
    closed: Split
    open: Split
    repeats_first: bool


@dataclass(frozen=True)
class Design:
    """``notes`` tell the reader what the data could not support."""

    split: str
    description: str
    rounds: list[Round]
    n_people: int
    n_strangers: int
    notes: list[str]


def design(dataset: Dataset, settings: Settings) -> Design:
    name = _choose(dataset, settings.split, settings.per_cue)
    scheme = SCHEMES[name]
    per_cue = settings.per_cue or scheme.per_cue
    seeds = range(settings.seed * settings.n_splits, (settings.seed + 1) * settings.n_splits)
    closed = [_closed(dataset, scheme.split(dataset, per_cue, each)) for each in seeds]
    people = np.random.default_rng(settings.seed).permutation(np.unique(dataset.people[closed[0].enrolled]))
    n_strangers = round(STRANGER_SHARE * len(people))
    rounds = []
    for number, each in enumerate(closed):
        strangers = np.roll(people, -number * n_strangers)[:n_strangers]  # People take turns.
        repeats = number > 0 and np.array_equal(each.enrolled, closed[0].enrolled)
        rounds.append(Round(number, seeds[number], each, _without(dataset, each, strangers), repeats))
    limit = f" At most {per_cue} of a person's responses to each cue enrol." if per_cue else ""
    notes = [scheme.caveat] * bool(scheme.caveat) + list(_limits(dataset, closed[0]))
    return Design(name, scheme.description + limit, rounds, len(people), n_strangers, notes)


def _choose(dataset: Dataset, split: str, per_cue: int | None) -> str:
    if split != "auto" and split not in SCHEMES:
        raise CuedIdError(f"Unknown split {split!r}. Use auto, {', '.join(SCHEMES)}.")
    for name in HARDEST_FIRST if split == "auto" else [split]:
        scheme = SCHEMES[name]
        if len(_closed(dataset, scheme.split(dataset, per_cue or scheme.per_cue, 0)).probes):
            return name
    cure = "Record more" if split == "auto" else "Leave out --split to get the hardest one that the data supports"
    raise CuedIdError(f"Nothing is left to probe with in {dataset.name}: the split needs {scheme.needs}. {cure}.")


def _closed(dataset: Dataset, split: Split) -> Split:
    """Leave out the sessions that an operator marked as a stranger's, and probes of anyone who does not enrol."""
    enrolled = split.enrolled[dataset.people[split.enrolled] != STRANGER]
    return Split(enrolled, split.probes[np.isin(dataset.people[split.probes], dataset.people[enrolled])])


def _without(dataset: Dataset, split: Split, strangers: np.ndarray) -> Split:
    """Take ``strangers`` out of the gallery. Those who have no probes play with what they would have enrolled."""
    owners = dataset.people[split.enrolled]
    leaves = np.isin(owners, strangers)
    spare = split.enrolled[leaves & ~np.isin(owners, dataset.people[split.probes])]
    marked = np.flatnonzero(dataset.people == STRANGER)
    return Split(split.enrolled[~leaves], np.sort(np.concatenate([split.probes, spare, marked])))


def _limits(dataset: Dataset, split: Split) -> Iterator[str]:
    n_people, n_probed = (len(set(dataset.people[rows])) for rows in (split.enrolled, split.probes))
    if n_left_out := len(set(dataset.people) - {STRANGER}) - n_people:
        yield f"People left out because they have nothing to enrol with under this split: {n_left_out}."
    if n_probed < n_people:
        yield f"Only {n_probed} of the {n_people} people have probes. The others fill the gallery and play strangers."
    if n_people == 1:
        yield (
            "With one person there is nobody to mistake them for and nobody to hold out as a stranger, so only "
            "verdicts are measured. Enrol more people to measure errors and false accepts."
        )
    elif n_probed < FEW_PEOPLE:
        yield f"With fewer than {FEW_PEOPLE} people probed, the intervals themselves are rough."
    pairs = list(zip(dataset.people, dataset.cues, strict=True))
    enrolled = {pairs[row] for row in split.enrolled}
    if (share := np.mean([pairs[row] not in enrolled for row in split.probes])) >= NOTABLE_SHARE:
        yield (
            f"{share:.0%} of the probes answer a cue that their person did not enrol. That is harder than a real "
            "game, and the paper's method cannot use such probes at all."
        )
