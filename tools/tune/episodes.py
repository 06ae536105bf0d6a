"""Identifications of real people under drawn conditions, as the scores from which a network learns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from cuedid_game.evaluation.splits import Split, group_rows
from cuedid_game.recognition.calibration import Population
from cuedid_game.recognition.comparison import N_CANDIDATES, Readings, compare
from cuedid_game.recognition.features import GROUPS_OF, N_SETUP, SETUP_UNITS, Group
from cuedid_game.recognition.template_model import make_enrolment
from cuedid_game.recognition.templates import Templates
from cuedid_game.recognition.walk.features import WALK
from cuedid_game.recognition.walk.model import read_runs
from tools.tune.corpora import Corpus, other_setup, same_setup

CHANGES = {"none": 0.4, "sensor": 0.1, "legs": 0.14, "stance": 0.24, "moved": 0.12}
"""How often each kind of visit is taken to happen. The calibration's probabilities are for this mixture."""
REAL_MOVES = 0.3
"""Of a data set that has several set-ups, the share of galleries that are probed in another."""
HARDSHIPS = {
    "alike": 0.1,
    "twin": 0.08,
    "double": 0.15,
    "gaps": 0.1,
    "brief": 0.08,
    "limbs": 0.1,
    "apart": 0.06,
    "visit": 0.2,
}
"""The chance of each, on top of the change:

alike: everyone differs less, as in a family. twin: strangers have an enrolled person's build. double: someone is
enrolled twice, differing on one cue. gaps: half the cues were enrolled. brief: only a few responses were. limbs: the
tracker lacks some features. apart: one person enrolled in the set-up of the probes. visit: some have played there.
"""
CHOSEN_CUES = 0.6
"""The share of galleries whose clearest cues come first, as information gain would have it."""
SIZES = (1, 1, 2, 2, 3, 5, 8, 20)
N_RESPONSES, N_WINDOWS = (1, 2, 3, 5, 7), (1, 2, 4, 8, 14)
N_PLAYERS = 8
"""Of the enrolled, and as many strangers, for each gallery."""


class Examples(NamedTuple):
    """A row for each look at a game. Candidates beyond the gallery's size are not ``valid``.

    A look ``is_plain`` if it is at one response, or one walk, from another recording in an unchanged set-up.
    """

    scores: np.ndarray
    valid: np.ndarray
    is_player: np.ndarray
    n_people: np.ndarray
    is_stranger: np.ndarray
    features: np.ndarray
    is_plain: np.ndarray
    is_moved: np.ndarray

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(*(part[rows] for part in self))

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass
class Episode:
    """One gallery and the games against it. ``moves`` are real changes of set-up, from other data sets too."""

    corpus: Corpus
    moves: Sequence[np.ndarray]
    rng: np.random.Generator

    def __post_init__(self) -> None:
        corpus, rng = self.corpus, self.rng
        is_real_move = bool(corpus.moves) and rng.random() < REAL_MOVES
        self.change = "real" if is_real_move else rng.choice(list(CHANGES), p=list(CHANGES.values()))
        self.hardships = {name for name, chance in HARDSHIPS.items() if rng.random() < chance}
        split = _split(corpus, is_real_move, int(rng.integers(24)))
        probes = split.probes
        self._probes = probes[corpus.setups[probes] == corpus.setups[rng.choice(probes)]]
        people = rng.permutation(np.intersect1d(corpus.people[split.enrolled], corpus.people[self._probes]))
        self.people, self.strangers = np.split(people, [min(rng.choice(SIZES), len(people) - 2)])
        self._enrolled, self._telling = split.enrolled, None
        self._stretch = np.exp(-rng.random(len(Group)) * rng.uniform(0.2, 1.2)), rng.lognormal(-0.1, 0.25, len(Group))
        is_one_recording = corpus.name == "intellirehabds"  # Its repetitions are cut from one, which flatters habits.
        self._is_plain = self.change == "none" and not is_one_recording and self.hardships <= {"gaps", "visit"}
        self._draw_change()

    def examples(self, evidence: str, population: Population) -> Examples:
        templates, cues = self._enrol(evidence, population)
        players = np.concatenate([np.resize(self.people, N_PLAYERS), np.resize(self.strangers, N_PLAYERS)])
        truth = np.append(np.resize(np.arange(len(self.people)), N_PLAYERS), np.full(N_PLAYERS, -1))
        games = [self._game(player) for player in players]
        if self.corpus.features != WALK and self.rng.random() < CHOSEN_CUES:
            clarity = dict(zip(cues, templates.clarity, strict=True))
            games = [
                game[np.argsort([-clarity.get(cue, 0) for cue in self.corpus.labels.cues[game]])] for game in games
            ]
        if self._telling is not None:
            self._tell_apart(games, truth, self._telling)
        rows = [self._changed(game) for game in games]
        if "twin" in self.hardships and evidence == "both":
            styles, is_build = (
                np.nan_to_num(self.corpus.parts[0]),
                self._by_group([group in GROUPS_OF["body"] for group in Group], 0),
            )
            for place, stranger in enumerate(players[N_PLAYERS:], N_PLAYERS):
                rows[place] += is_build * (styles[self.rng.choice(self.people)] - styles[stranger])

        parts, n_people = [], len(templates.styles)
        for playing, readings in self._looks(templates, cues, games, rows):
            found = compare(templates, readings)
            padding = (0, 0), (0, N_CANDIDATES - found.candidates.shape[1])
            marks = np.ones(found.candidates.shape, bool), found.candidates == truth[playing, None]
            is_plain = self._is_plain and readings.counts.shape[1] == 1
            labels = n_people, truth[playing] < 0, self.corpus.kind, is_plain, self.change in ("moved", "real")
            parts.append(
                Examples(
                    np.pad(found.scores, (*padding, (0, 0))),
                    *(np.pad(mark, padding) for mark in marks),
                    *np.broadcast_arrays(*labels),
                )
            )
        return Examples.join(parts)

    def _looks(self, templates: Templates, cues: np.ndarray, games: list[np.ndarray], rows: list[np.ndarray]):
        """After so many responses or windows: which games last that long, and their readings."""
        lengths = np.array([len(game) for game in games])
        if self.corpus.features == WALK:
            for count in (count for count in N_WINDOWS if count <= lengths.max()):
                playing = np.flatnonzero(lengths >= count)
                yield playing, read_runs(templates, [rows[game][:count] for game in playing]).at(np.s_[:, None])
            return
        asked = self.corpus.labels.cues[np.concatenate(games)]
        contexts = np.searchsorted(cues, asked).clip(max=len(cues) - 1)
        readings = Readings.of(templates, np.concatenate(rows), contexts, cues[contexts] == asked)
        for count in (count for count in N_RESPONSES if count <= lengths.max()):
            playing = np.flatnonzero(lengths >= count)
            yield playing, readings.at((lengths.cumsum() - lengths)[playing, None] + np.arange(count))

    def _enrol(self, evidence: str, population: Population) -> tuple[Templates, np.ndarray]:
        corpus, rng, parts = self.corpus, self.rng, []
        n_brief = rng.choice([1, 2, 4])
        for number, person in enumerate(self.people):
            own = self._enrolled[corpus.people[self._enrolled] == person]
            if corpus.features == WALK:  # The same share of everyone's walks: from one window to all of them.
                own = own[: n_brief if "brief" in self.hardships else None]
                own = own[: (None, None, 14, 6, 3, 2)[int(self._amount * 6)]]
            elif "brief" in self.hardships:
                own = rng.permutation(own)[:n_brief]
            elif "gaps" in self.hardships:
                cues = rng.permutation(np.unique(corpus.labels.cues[own]))
                own = own[np.isin(corpus.labels.cues[own], cues[: (len(cues) + 1) // 2])]
            is_apart = "apart" in self.hardships and number == 0 and self.change != "real"
            parts.append((own, self._changed(own) if is_apart else self._as_enrolled(own), number, 0))
            spare = self._probes[corpus.people[self._probes] == person]
            if "visit" in self.hardships and rng.random() < 0.7 and len(spare) > 8:
                added = self._take_visit(person)
                parts.append((added, self._changed(added), number, 1))
        if "double" in self.hardships and corpus.features != WALK:
            parts += self._double(parts[0][0])
        places = np.concatenate([own for own, *_ in parts])
        people, visits = (np.concatenate([np.full(len(part[0]), part[k]) for part in parts]) for k in (2, 3))
        cues, contexts = np.unique(corpus.labels.cues[places], return_inverse=True)
        enrolment = make_enrolment(
            np.concatenate([part[1] for part in parts]), people, contexts, visits, np.ones(len(people))
        )
        return Templates(enrolment, corpus.features, evidence, population), cues

    def _double(self, own: np.ndarray) -> list[tuple]:
        """One more person: the first again from other responses, but for one cue, which they answer as another does."""
        again = self._take_visit(self.people[0], most=len(own))
        cues, is_others = self.corpus.labels.cues, self.corpus.people == self.strangers[-1]
        enrolled, probes = (
            rows[is_others[rows] & (cues[rows] == cues[again[0]])] for rows in (self._enrolled, self._probes)
        )
        if not (len(enrolled) and len(probes)) or np.isin(again, self._probes).any():
            return []
        again[0], self._telling = enrolled[0], probes[0]
        self.strangers = self.strangers[:-1]
        return [(again, self._as_enrolled(again), len(self.people), 0)]

    def _tell_apart(self, games: list[np.ndarray], truth: np.ndarray, telling: int) -> None:
        """The first games are of the first person and their double in turn, and most have the telling cue early."""
        cues = self.corpus.labels.cues
        for place in range(N_PLAYERS - 2):
            game, truth[place] = self._game(self.people[0]), place % 2 * len(self.people)
            response = [telling] if place % 2 else game[cues[game] == cues[telling]]
            game = game[cues[game] != cues[telling]]
            games[place] = np.insert(game, min(self.rng.choice([0, 1, 1, 2, 9]), len(game)), response)

    def _take_visit(self, person: int, most: int = 5) -> np.ndarray:
        """Responses that are enrolled, and so never probe. A walk is taken whole, and at least one response is left."""
        game = self._game(person, most)
        is_taken = np.isin(self._probes, game)
        if self.corpus.features == WALK:
            is_taken = self._walks[self._probes] == self._walks[game[0]]
        if (self.corpus.people[self._probes[~is_taken]] == person).any():
            self._probes = self._probes[~is_taken]
        return game

    def _game(self, player: int, most: int = 18) -> np.ndarray:
        """A walk's windows in order, or responses to different cues."""
        own = self._probes[self.corpus.people[self._probes] == player]
        if self.corpus.features == WALK:
            own = own[self._walks[own] == self._walks[self.rng.choice(own)]]
            return np.roll(own, self.rng.integers(len(own)))[:most]
        return np.array([rows[0] for rows in group_rows(self.rng.permutation(own), self.corpus.labels.cues)])[:most]

    @property
    def _walks(self) -> np.ndarray:
        labels = self.corpus.labels
        return np.char.add(labels.visits, labels.labels.get("repetition", ""))

    def _draw_change(self) -> None:
        corpus, rng, features = self.corpus, self.rng, self.corpus.features
        self._amount, self._variant, self._shifts = rng.random(), corpus.rows, np.zeros((1, 1), np.float32)
        if self.change == "sensor":
            self._variant = corpus.by_sensors[rng.integers(len(corpus.by_sensors))]
        elif self.change == "stance" or (self.change == "moved" and not self.moves):
            self._variant = corpus.by_stances[rng.integers(len(corpus.by_stances))]
        elif self.change == "moved":
            shifts = np.nan_to_num(self.moves[rng.integers(len(self.moves))]) * np.float32(
                rng.uniform(0.4, 1) * rng.choice([-1, 1])
            )
            shifts[:, -N_SETUP:-1] += rng.normal(0, 1.2, N_SETUP - 1) * SETUP_UNITS[:-1]
            self._shifts = shifts[rng.integers(len(shifts), size=corpus.people.max() + 1)]
        self._share = np.float32(rng.uniform(0.5, 1) if self.change == "stance" else 1)
        self._missing = np.zeros(len(features) + N_SETUP, bool)
        if "limbs" in self.hardships:
            signals = np.flatnonzero(rng.random(len(features)) < rng.uniform(0.05, 0.3))
            self._missing[:-N_SETUP] = features.needs_legs if rng.random() < 0.5 else np.isin(features.low, signals)

    def _as_enrolled(self, places: np.ndarray) -> np.ndarray:
        rows = self.corpus.rows[places]
        if "alike" in self.hardships:
            styles, residuals = self.corpus.parts
            rows += (self._by_group(self._stretch[0], 1) - 1) * np.nan_to_num(styles[self.corpus.people[places]])
            rows += (self._by_group(self._stretch[1], 1) - 1) * np.nan_to_num(residuals[places])
        rows[:, self._missing] = np.nan
        return rows

    def _changed(self, places: np.ndarray) -> np.ndarray:
        rows = self._as_enrolled(places) + self._share * (self._variant[places] - self.corpus.rows[places])
        rows += self._shifts[self.corpus.people[places] % len(self._shifts)]
        if self.change == "legs":
            rows[:, :-N_SETUP][:, self.corpus.features.needs_legs] = np.nan
        return rows

    def _by_group(self, values: Sequence[float], for_setup: float) -> np.ndarray:
        return np.append(np.asarray(values)[self.corpus.features.groups], [for_setup] * N_SETUP).astype(np.float32)


@cache
def _split(corpus: Corpus, is_moved: bool, seed: int) -> Split:
    return other_setup(corpus.labels, seed) if is_moved else same_setup(corpus.labels, seed, (1, 2, 1, 4)[seed // 6])
