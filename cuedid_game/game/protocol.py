"""The settings of a study and of one player's game."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from cuedid_game.game.documents import ANY_CASE, Document
from cuedid_game.skeleton import Joint, Limb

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
        """How this differs from the usual standing game, such as "seated, left arm"; empty if it does not."""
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
