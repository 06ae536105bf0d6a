"""The settings of a study and of one player's game, and reading them from the TOML that people edit."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Joint, Limb

ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
_REASONS = {"extra_forbidden": "there is no such field", "missing": "it is missing"}


class Document(BaseModel):
    """A frozen record that refuses unknown fields and numbers that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def from_toml(cls, text: str, origin: str) -> Self:
        """Read a record, or report every fault in it at once. ``origin`` names the file in messages."""
        try:
            table = tomllib.loads(unicodedata.normalize("NFC", text))
        except tomllib.TOMLDecodeError as error:
            # Quoting the line shows characters that an editor hides, such as a no-break space.
            lines = [repr(text.split("\n")[int(number) - 1]) for number in re.findall(r"at line (\d+)", str(error))]
            raise CuedIdError(": ".join([f"{origin} is not valid TOML", str(error), *lines])) from error
        return cls.from_table(table, origin)

    @classmethod
    def from_table(cls, table: Mapping[str, Any], origin: str) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            faults = "".join(f"\n  {_describe(fault, table)}" for fault in error.errors())
            raise CuedIdError(f"{origin} cannot be used:{faults}") from error


def _describe(fault: Mapping[str, Any], table: Any) -> str:
    """Say where a fault is, calling an entry of a list by its id where it has one."""
    places: list[str] = []
    for step in fault["loc"]:
        if isinstance(step, int):
            table = table[step] if isinstance(table, list) and step < len(table) else None
            name = table.get("id") if isinstance(table, dict) else None
            places[-1] += f" {name!r}" if name else f" number {step + 1}"
        else:
            table = table.get(step) if isinstance(table, dict) else None
            places.append(step)
    reason = _REASONS.get(fault["type"], fault["msg"])
    return ": ".join([*places, reason.removeprefix("Value error, ")])


CONSENT = (
    "This game records how your body moves, as a stick figure, and learns to recognise you from it. "
    "No picture or sound is recorded. The recordings stay on this computer, and you can have them erased at any time."
)


class Posture(StrEnum):
    STANDING = "standing"
    SEATED = "seated"
    UPPER_BODY = "upper-body"


class Arms(StrEnum):
    BOTH = "both"
    LEFT = "left"
    RIGHT = "right"


class PlayMode(Document):
    """What a player can do, which decides the cues that are thrown and how fast they fly."""

    posture: Posture = Posture.STANDING
    arms: Arms = Arms.BOTH
    slow: bool = False

    @property
    def label(self) -> str:
        """The mode in words for the screen."""
        return self.key

    @property
    def key(self) -> str:
        """The mode's stored name, such as "seated, left arm"; empty for the usual game. Stores hold it: keep it so."""
        differences = {
            self.posture.value: self.posture != Posture.STANDING,
            f"{self.arms} arm": self.arms != Arms.BOTH,
            "slow": self.slow,
        }
        return ", ".join(name for name, differs in differences.items() if differs)

    @property
    def limbs(self) -> dict[Limb, Joint]:
        """The limbs that are played with, and the joint that stands for each. The others may do as they like."""
        limbs = {Limb.LEFT_ARM: Joint.WRIST_LEFT} if self.arms != Arms.RIGHT else {}
        if self.arms != Arms.LEFT:
            limbs[Limb.RIGHT_ARM] = Joint.WRIST_RIGHT
        if self.posture == Posture.STANDING:
            limbs |= {Limb.LEFT_LEG: Joint.ANKLE_LEFT, Limb.RIGHT_LEG: Joint.ANKLE_RIGHT}
        return limbs


class EnrolmentSettings(Document):
    order: Annotated[Literal["fixed", "shuffled"], ANY_CASE] = "shuffled"
    repetitions: int = Field(default=1, ge=1, le=100)
    rest_every: int = Field(default=15, ge=1)
    rest_s: float = Field(default=15, ge=0, le=600)


class IdentificationSettings(Document):
    method: Annotated[Literal["cuedid", "paper"], ANY_CASE] = "cuedid"
    evidence: Annotated[Literal["motion", "body", "both"], ANY_CASE] = "both"
    strategy: Annotated[Literal["information-gain", "random"], ANY_CASE] = "information-gain"
    max_cues: int = Field(default=7, ge=1, le=100)
    false_accept_rate: float = Field(default=0.01, gt=0, lt=1)
    threshold: float | None = Field(default=None, gt=0, le=1)


class Protocol(Document):
    """Everything that a study fixes. Each session is stamped with it; docs/protocol.md describes the fields."""

    name: str = "default"
    seed: int | None = Field(default=None, ge=0)
    cues: str | None = None
    consent: str = Field(default=CONSENT, min_length=1)
    keep_unattributed: bool = False
    min_distance_m: float = Field(default=2.0, ge=0, le=4)
    max_attempts: int = Field(default=3, ge=1, le=20)
    latency_s: float = Field(default=0.0, ge=0, le=0.5)
    enrolment: EnrolmentSettings = Field(default_factory=EnrolmentSettings)
    identification: IdentificationSettings = Field(default_factory=IdentificationSettings)
