"""What an evaluation measures."""

from dataclasses import dataclass, is_dataclass

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.identification import Strategy
from cuedid_game.recognition.recognizer import EVIDENCE, MAX_CUES, Recognizer
from cuedid_game.recognition.response_model import ResponseModel


@dataclass(frozen=True)
class Settings:
    """The options of `evaluate`.

    Parameters
    ----------
    method, false_accept_rate
        As for `Recognizer`.
    evidence
        The kinds of evidence to measure, each on the same splits.
    action_known
        False is the paper's Smart home scenario: the recogniser is not told which cue a response answers.
    split, per_cue
        A name in `design.SCHEMES`, or "auto" for the hardest that the data supports; and the most clips of a person
        and cue that enrol.
    n_games
        Identifications of each person, for each split, gallery and strategy.
    """

    method: str | ResponseModel = "cuedid"
    evidence: tuple[str, ...] = EVIDENCE
    false_accept_rate: float = 0.01
    action_known: bool = True
    split: str = "auto"
    per_cue: int | None = None
    n_splits: int = 6
    n_games: int = 3
    max_cues: int = MAX_CUES
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in (("per_cue", 1), ("n_splits", 1), ("n_games", 1), ("max_cues", 1), ("seed", 0)):
            value = getattr(self, name)
            if value is not None and value < least:
                raise CuedIdError(f"{name} must be at least {least}, not {value}.")
        if not self.evidence:
            raise CuedIdError(f"Give at least one kind of evidence: {', '.join(EVIDENCE)}.")

    @property
    def method_name(self) -> str:
        """The method, with the settings of a configured model."""
        if not is_dataclass(self.method):
            return str(self.method)
        options = ", ".join(f"{name}={value}" for name, value in vars(self.method).items())
        return f"{type(self.method).__name__}({options})"

    @property
    def strategies(self) -> list[str]:
        """The ways to choose cues, the game's own first. Unknown actions cannot be chosen."""
        return [strategy.value for strategy in (Strategy if self.action_known else [Strategy.RANDOM])]

    def recognizer(self, evidence: str) -> Recognizer:
        return Recognizer(self.method, evidence, self.false_accept_rate, random_state=self.seed)
