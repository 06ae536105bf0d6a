"""The raw results of an evaluation: one record for each probe, and one for each game."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cuedid_game.evaluation.datasets.dataset import Dataset
from cuedid_game.evaluation.games import Game, play_games
from cuedid_game.evaluation.metrics import ranks
from cuedid_game.evaluation.splits import Split, group_rows
from cuedid_game.evaluation.study.design import Round
from cuedid_game.evaluation.study.settings import Settings
from cuedid_game.recognition.recognizer import Recognizer


class Probe(NamedTuple):
    """One response, scored on its own against everyone. ``clip`` is its row in the data set."""

    split: int
    clip: int
    person: str
    cue: str
    visit: str
    days_elapsed: float
    predicted: str
    probability: float
    true_probability: float
    rank: int


class Played(NamedTuple):
    """A game. In the "closed" gallery everyone is enrolled; from the "open" one the strangers are held out."""

    split: int
    gallery: str
    strategy: str
    game: Game


@dataclass
class Scores:
    """The results for one kind of evidence."""

    probes: list[Probe] = field(default_factory=list)
    played: list[Played] = field(default_factory=list)

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(self.probes + other.probes, self.played + other.played)

    def column(self, name: str) -> np.ndarray:
        """One field of every probe."""
        return np.array([getattr(probe, name) for probe in self.probes])

    def games(self, gallery: str, strategy: str) -> list[Game]:
        return [each.game for each in self.played if (each.gallery, each.strategy) == (gallery, strategy)]


def enrol(model: Recognizer, gallery: Dataset) -> Recognizer:
    """Fit ``model``. As in the game, dated sessions of one day make one visit."""
    undated = np.isnan(gallery.days).any()
    visits = gallery.visits if undated else gallery.days.astype(int).astype("datetime64[D]").astype(str)
    return model.fit(gallery.clips, gallery.people.tolist(), gallery.cues.tolist(), visits.tolist())


def score_round(round_: Round, dataset: Dataset, settings: Settings) -> dict[str, Scores]:
    """One split's scores for each kind of evidence."""
    results = {evidence: Scores() for evidence in settings.evidence}
    for gallery, split in (("closed", round_.closed), ("open", round_.open)):
        enrolled = dataset.take(split.enrolled)
        if gallery == "closed" and len(set(enrolled.people)) == 1:
            continue  # The only candidate is always right.
        for evidence, scores in results.items():
            model = enrol(settings.recognizer(evidence), enrolled)
            if gallery == "closed" and not round_.repeats_first:
                scores.probes += _score_probes(model, dataset, split, round_.number, settings.action_known)
            for strategy in settings.strategies:
                games = play_games(
                    model,
                    dataset,
                    split.probes,
                    strategy=strategy,
                    n_games=settings.n_games,
                    max_cues=settings.max_cues,
                    stop_at_verdict=gallery == "open" and strategy != settings.strategies[0],  # No curve needs more.
                    action_known=settings.action_known,
                    seed=round_.seed,
                )
                scores.played += [Played(round_.number, gallery, strategy, game) for game in games]
    return results


def _score_probes(model: Recognizer, dataset: Dataset, split: Split, number: int, action_known: bool) -> list[Probe]:
    probes = dataset.take(split.probes)
    probabilities = model.predict_proba(probes.clips, probes.cues.tolist() if action_known else None)
    truth = np.searchsorted(model.classes_, probes.people)
    last_enrolled = {
        dataset.people[rows[0]]: dataset.days[rows].max() for rows in group_rows(split.enrolled, dataset.people)
    }
    columns = (
        split.probes,
        probes.people,
        probes.cues,
        probes.visits,
        np.floor(probes.days) - np.floor([last_enrolled[person] for person in probes.people]),
        model.classes_[probabilities.argmax(axis=1)],
        probabilities.max(axis=1),
        probabilities[np.arange(len(probes)), truth],
        ranks(probabilities, truth),
    )
    return [Probe(number, *row) for row in zip(*(column.tolist() for column in columns), strict=True)]
