"""Who decides the next cue and when a game is over: a plan, the recogniser, or a recording."""

import random
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Protocol

from cuedid_game.game.cues import Cue, Region
from cuedid_game.game.protocol import EnrolmentSettings, IdentificationSettings
from cuedid_game.game.records import Header, Purpose, Session, Trial, still_to_come
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import Clip

if TYPE_CHECKING:
    from cuedid_game.recognition.identification import Identification
    from cuedid_game.recognition.recognizer import Recognizer

TEACHING_CUES = 5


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


def teaching_plan(cues: Sequence[Cue], seed: int | None) -> tuple[str, ...]:
    """A few cues from all around the body, which show the model someone it knows in a new set-up."""
    shuffled = random.Random(seed).sample(list(cues), len(cues))
    by_region = [[cue.id for cue in shuffled if cue.region == region] for region in Region]
    return tuple(filter(None, chain.from_iterable(zip_longest(*by_region))))[:TEACHING_CUES]


def director_for(
    header: Header,
    model: "Recognizer | None" = None,
    claim: str | None = None,
    prior: Mapping[str, float] | None = None,
) -> Director:
    """The director of the session that ``header`` describes. An identification needs a ``model``."""
    if header.purpose != Purpose.IDENTIFICATION:
        return Planned(header.plan)
    assert model is not None
    return Identifying(model, header.protocol.identification, header.seed, claim, prior, header.plan)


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
    """Algorithm 1 of the paper, as the recogniser runs it. With a ``claim``, it checks that one person.

    The cues of the ``plan`` that the verdict did not need are thrown after it. They move the posterior, and never the
    verdict. ``prior`` weighs people by their ids.
    """

    def __init__(
        self,
        model: "Recognizer",
        settings: IdentificationSettings,
        seed: int | None,
        claim: str | None = None,
        prior: Mapping[str, float] | None = None,
        plan: Sequence[str] = (),
    ) -> None:
        self._model, self._settings, self._seed = model, settings, seed
        self._claim, self._prior, self._plan = claim, prior, plan
        self._body: Clip | None = None
        self._ids: dict[str, str] = {}
        self._history: list[tuple[Trial, Clip | None]] = []
        self._identification: Identification | None = None

    @property
    def total(self) -> int:
        if self.decided:
            return len(self._history) + len(self._left())
        return max(self._settings.max_cues, len(self._history) + len(self._left()))

    @property
    def decided(self) -> bool:
        return self._identification is not None and self._identification.verdict is not None

    @property
    def finished(self) -> bool:
        return self.decided and not self._left()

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
        if by_key.keys() != self._ids.keys():
            self._ids = {key: cue.id for key, cue in by_key.items()}
            if not self.decided:
                self._identification = self._restart()
        if self.decided:
            return next((cue for cue_id in self._left() for cue in playable if cue.id == cue_id), None)
        assert self._identification is not None
        return by_key[self._identification.next_cue()]

    def review(self, trial: Trial, response: Clip | None) -> Trial:
        assert self._identification is not None
        gains, was_decided = self.gains, self.decided
        if trial.settled:
            self._history.append((trial, response))
            observe(self._identification, trial.key, response)
        decided = self.decided and not was_decided
        return trial.model_copy(update={"posterior": self.posterior, "gains": gains, "decided": decided})

    def retract(self, trial: Trial) -> None:
        self._history.pop()
        self._identification = self._restart()

    def _left(self) -> list[str]:
        """The planned cues that have not had their turn, but for those that the player cannot meet."""
        left = still_to_come(self._plan, (trial for trial, _ in self._history))
        return [cue for cue in left if not self._ids or cue in self._ids.values()]

    def _restart(self) -> "Identification":
        """An identification over the cues now playable, brought up to date with the responses so far."""
        settings = self._settings
        # The same seed again would draw the same random cues again.
        seed = None if self._seed is None else self._seed + len(self._history)
        options = {"prior": self._prior} if self._prior else {}
        identification = self._model.start(
            list(self._ids), settings.max_cues, settings.strategy, seed, claim=self._claim, **options
        )
        if self._body is not None:
            identification.observe_body(self._body)
        for trial, response in self._history:
            observe(identification, trial.key, response)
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
        header = self._session.header
        return max(len(header.plan) or header.protocol.identification.max_cues, len(self._session.cues_shown()))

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
        return trial.model_copy(update={name: getattr(recorded, name) for name in ("posterior", "gains", "decided")})
