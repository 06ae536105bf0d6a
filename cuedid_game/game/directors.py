"""Who decides the next cue and when a game is over: a plan, the recogniser, or a recording."""

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from cuedid_game.game.cues import Cue
from cuedid_game.game.protocol import EnrolmentSettings, IdentificationSettings
from cuedid_game.game.records import Session, Trial
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import Clip

if TYPE_CHECKING:
    from cuedid_game.recognition.identification import Identification
    from cuedid_game.recognition.recognizer import Recognizer


class Director(Protocol):
    """Directors inherit from this, for the methods that most of them need not have."""

    @property
    def total(self) -> int:
        """The most cues that this game can settle."""

    @property
    def finished(self) -> bool: ...

    @property
    def verdict(self) -> Verdict | None:
        return None

    def meet(self, body: Clip) -> None:
        """See the player as they stand before the first cue."""
        return

    def choose(self, playable: Sequence[Cue]) -> Cue | None:
        """The next cue, among those that the player can meet just now; None if none of them will do."""

    def review(self, trial: Trial, response: Clip | None) -> Trial:
        """Learn of a trial, with its response if that is usable. Gives the trial as it is to be recorded."""

    def retract(self, trial: Trial) -> None:
        """Take back the last settled trial."""
        return


def make_plan(cues: Sequence[Cue], settings: EnrolmentSettings, seed: int | None) -> tuple[str, ...]:
    """Every cue once in each repetition, in the set's order or shuffled."""
    shuffler = random.Random(seed)
    ids = [cue.id for cue in cues]
    rounds = (ids if settings.order == "fixed" else shuffler.sample(ids, len(ids)) for _ in range(settings.repetitions))
    return tuple(cue for cue_round in rounds for cue in cue_round)


class Planned(Director):
    """Works through a list of cue ids. Those that stay out of reach or view are left out."""

    def __init__(self, plan: Sequence[str]) -> None:
        self._left = list(plan)
        self._n_settled = 0
        self._playable = set(plan)

    @property
    def total(self) -> int:
        return self._n_settled + sum(cue in self._playable for cue in self._left)

    @property
    def finished(self) -> bool:
        return self._n_settled == self.total

    def choose(self, playable: Sequence[Cue]) -> Cue | None:
        by_id = {cue.id: cue for cue in playable}
        chosen = next((by_id[cue] for cue in self._left if cue in by_id), None)
        if chosen:
            self._playable = set(by_id)
        return chosen

    def review(self, trial: Trial, response: Clip | None) -> Trial:
        if trial.settled:
            self._left.remove(trial.cue)
            self._n_settled += 1
        return trial

    def retract(self, trial: Trial) -> None:
        self._left.insert(0, trial.cue)
        self._n_settled -= 1


class Identifying(Director):
    """Algorithm 1 of the paper, as the recogniser runs it."""

    def __init__(self, model: "Recognizer", settings: IdentificationSettings, seed: int | None) -> None:
        self._model, self._settings, self._seed = model, settings, seed
        self._body: Clip | None = None
        self._ids: dict[str, str] = {}
        self._history: list[tuple[str, Clip | None]] = []
        self._identification: Identification | None = None

    @property
    def total(self) -> int:
        return self._settings.max_cues

    @property
    def finished(self) -> bool:
        return self._identification is not None and self._identification.verdict is not None

    @property
    def verdict(self) -> Verdict:
        """The verdict so far: undecided until there is another."""
        reached = self._identification and self._identification.verdict
        return reached or Verdict(Outcome.UNDECIDED, None, max(self.posterior.values(), default=0.0))

    @property
    def posterior(self) -> dict[str, float]:
        return {} if self._identification is None else dict(self._identification.posterior)

    @property
    def gains(self) -> dict[str, float]:
        gains = {} if self._identification is None else self._identification.gains
        return {self._ids[key]: bits for key, bits in gains.items() if key in self._ids}

    def meet(self, body: Clip) -> None:
        self._body = body

    def choose(self, playable: Sequence[Cue]) -> Cue | None:
        by_key = {cue.key: cue for cue in playable}
        if not by_key:
            return None
        if self._identification is None or by_key.keys() != self._ids.keys():
            self._ids = {key: cue.id for key, cue in by_key.items()}
            self._identification = self._restart()
        return by_key[self._identification.next_cue()]

    def review(self, trial: Trial, response: Clip | None) -> Trial:
        assert self._identification is not None
        gains = self.gains
        if trial.settled:
            self._history.append((trial.key, response))
            observe(self._identification, trial.key, response)
        return trial.model_copy(update={"posterior": self.posterior, "gains": gains})

    def retract(self, trial: Trial) -> None:
        self._history.pop()
        self._identification = self._restart()

    def _restart(self) -> "Identification":
        """An identification over the cues now playable, brought up to date with the responses so far."""
        identification = self._model.start(
            cues=list(self._ids), max_cues=self.total, strategy=self._settings.strategy, random_state=self._seed
        )
        if self._body is not None:
            identification.observe_body(self._body)
        for key, response in self._history:
            if identification.verdict is None:
                observe(identification, key, response)
        return identification


def observe(identification: "Identification", key: str, response: Clip | None) -> None:
    """Give an identification a settled cue: its response, or the news that it was skipped."""
    if response is None:
        identification.skip(key)
    else:
        identification.observe(key, response)


class Recorded(Director):
    """Throws the cues of a recorded session, and adds the beliefs recorded with them."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._n_reviewed = 0

    @property
    def total(self) -> int:
        return len(self._session.header.plan) or self._session.header.protocol.identification.max_cues

    @property
    def finished(self) -> bool:
        return self._n_reviewed == len(self._session.trials)

    @property
    def verdict(self) -> Verdict | None:
        return self._session.verdict

    def choose(self, playable: Sequence[Cue]) -> Cue | None:
        return next((cue for cue in playable if cue.id == self._session.trials[self._n_reviewed].cue), None)

    def review(self, trial: Trial, response: Clip | None) -> Trial:
        recorded = self._session.trials[self._n_reviewed]
        self._n_reviewed += 1
        return trial.model_copy(update={"posterior": recorded.posterior, "gains": recorded.gains})
