"""The settings of a study and of one player's game, and reading them from the TOML that people edit."""

import json
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
)

from cuedid_game.errors import CuedIdError
from cuedid_game.recognition.own_model import load_method, names_code
from cuedid_game.skeleton import Joint, Limb

if TYPE_CHECKING:
    from cuedid_game.recognition.recognizer import Recognizer

METHODS = ("cuedid", "paper")
LONGEST_DAYS = 36_500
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
            repr(table)  # Dotted keys and hexadecimal numbers pass the parser's limits, and would fail in a message.
        except tomllib.TOMLDecodeError as error:
            # Quoting the line shows characters that an editor hides, such as a no-break space.
            lines = [repr(text.split("\n")[int(number) - 1]) for number in re.findall(r"at line (\d+)", str(error))]
            raise CuedIdError(": ".join([f"{origin} is not valid TOML", str(error), *lines])) from error
        except RecursionError as error:
            raise CuedIdError(f"{origin} cannot be used: its lists or tables are nested too deeply.") from error
        except ValueError as error:
            raise CuedIdError(f"{origin} cannot be used: it has a number with thousands of digits.") from error
        return cls.from_table(table, origin)

    @classmethod
    def from_table(cls, table: Mapping[str, Any], origin: str) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            faults = "".join(f"\n  {_describe(fault, table)}" for fault in error.errors())
            raise CuedIdError(f"{origin} cannot be used:{faults}") from error


def _toml_lines(table: dict, place: str = "") -> list[str]:
    """JSON's strings, numbers, lists of numbers and truth values are TOML's too. Tables must come after them."""
    values, tables = [], []
    for key, value in table.items():
        if isinstance(value, dict):
            tables += ["", f"[{place}{key}]", *_toml_lines(value, f"{place}{key}.")]
        elif key == "condition":
            for condition in value:
                differences = {name: setting for name, setting in condition.items() if setting is not None}
                tables += ["", f"[[{key}]]", *_toml_lines(differences, f"{key}.")]
        else:
            values.append(
                f"# {key} is not set" if value is None else f"{key} = {json.dumps(value, ensure_ascii=False)}"
            )
    return values + tables


def _describe(fault: Mapping[str, Any], table: Any) -> str:
    """Say where a fault is, calling an entry of a list by its id or name where it has one."""
    places: list[str] = []
    for step in fault["loc"]:
        if isinstance(step, int):
            table = table[step] if isinstance(table, list) and step < len(table) else None
            name = table.get("id", table.get("name")) if isinstance(table, dict) else None
            places[-1] += f" {name!r}" if name and isinstance(name, str) else f" number {step + 1}"
        else:
            table = table.get(step) if isinstance(table, dict) else None
            places.append(step)
    reason = _REASONS.get(fault["type"], fault["msg"])
    if fault["type"] == "tuple_type":
        reason = f"write [[{places[-1]}]] above each one" if isinstance(table, dict) else "give a list, such as [1, 2]"
    return ": ".join([*places, reason.removeprefix("Value error, ")])


_RECORDING = (
    "This game records how your body moves, as a stick figure, and learns to recognise you from it. "
    "No picture or sound is recorded. The recordings stay on this computer, and you can have them erased at any time."
)
CONSENT = _RECORDING + ' To see or erase them, play until you are recognised and choose "My data", or ask the operator.'
BUILT_IN_CONSENTS = (CONSENT, _RECORDING)
"""Both ask for the same thing. The second is the wording of 0.1.0, which does not say how to erase."""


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
    rest_every: int = Field(default=15, ge=1, lt=2**63)
    rest_s: float = Field(default=15, ge=0, le=600)


def _known_method(method: str) -> str:
    method = method.strip()
    if names_code(method):
        return method
    if method.lower() not in METHODS:
        raise ValueError(f"give {' or '.join(map(repr, METHODS))}, or a model of your own as 'FILE.py:name'")
    return method.lower()


def _named_mode(mode: Any) -> Any:
    """Take a mode as its key, such as "seated, left arm", as well as by its fields."""
    if not isinstance(mode, str):
        return mode
    words: dict[str, dict[str, Any]] = {"slow": {"slow": True}, "both arms": {}, "": {}}
    words |= {posture: {"posture": posture} for posture in Posture}
    words |= {f"{arm} arm": {"arms": arm} for arm in (Arms.LEFT, Arms.RIGHT)}
    given = [" ".join(word.lower().split()) for word in mode.split(",")]
    if unknown := [word for word in given if word not in words]:
        raise ValueError(f"{unknown[0]!r} is none of: {', '.join(filter(None, words))}")
    return {field: value for word in given for field, value in words[word].items()}


Method = Annotated[str, AfterValidator(_known_method)]
Evidence = Annotated[Literal["motion", "body", "both"], ANY_CASE]
CueChoice = Annotated[Literal["information-gain", "random"], ANY_CASE]
ResponseTyping = Annotated[Literal["cue", "limb"], ANY_CASE]


class IdentificationSettings(Document):
    """How players are told apart. A ``method`` that names code is only a name until `with_method` has loaded it."""

    method: Method = "cuedid"
    evidence: Evidence = "both"
    strategy: CueChoice = "information-gain"
    max_cues: int = Field(default=7, ge=1, le=100)
    false_accept_rate: float = Field(default=0.01, gt=0, lt=1)
    threshold: float | None = Field(default=None, gt=0, le=1)
    response_types: ResponseTyping = "cue"
    prior: Annotated[str | None, ANY_CASE] = Field(default=None, min_length=1)
    full_set: bool | None = None
    _loaded: dict[str, Any] = PrivateAttr(default_factory=dict)  # No file can set a private attribute.

    @property
    def model_key(self) -> tuple:
        """Settings that agree in this can share one fitted recogniser."""
        return self.method, self.evidence, self.false_accept_rate, self.threshold, self.response_types

    def with_method(self, method: str) -> Self:
        """These settings with a method that the user typed. This runs the code that it names."""
        method = self.from_table({"method": method}, "--method").method
        settings = self.model_copy(update={"method": method})
        if names_code(method):
            settings._loaded = {method: load_method(method)}
        return settings

    def recognizer(self) -> "Recognizer":
        """An unfitted recogniser with these settings."""
        from cuedid_game.recognition.recognizer import Recognizer

        self.check_loaded()
        method = self._loaded.get(self.method, self.method)
        if self.method == "paper" and self.response_types != "cue":
            from cuedid_game.recognition.paper.model import PaperModel

            method = PaperModel(response_types=self.response_types)
        return Recognizer(method, self.evidence, self.false_accept_rate, self.threshold, random_state=None)

    def check_loaded(self) -> None:
        if names_code(self.method) and self.method not in self._loaded:
            raise CuedIdError(
                f"The protocol's method {self.method!r} is Python code, which a protocol never runs by itself. "
                "If you trust that code, give the same text with --method."
            )


class Condition(Document):
    """One arm of a study. What it leaves unset is as in the rest of the protocol."""

    name: str = Field(pattern=r"^\w([\w .+-]*[\w+])?$", max_length=40, coerce_numbers_to_str=True)
    mode: Annotated[PlayMode, BeforeValidator(_named_mode)] | None = None
    cues: str | None = None
    method: Method | None = None
    evidence: Evidence | None = None
    strategy: CueChoice | None = None
    max_cues: int | None = Field(default=None, ge=1, le=100)
    response_types: ResponseTyping | None = None


class Schedule(Document):
    """The ``days`` after enrolment on which people come. A visit may be ``early_days`` early, or late by any."""

    days: tuple[Annotated[int, Field(ge=0, le=LONGEST_DAYS)], ...] = ()
    early_days: int = Field(default=2, ge=0, le=LONGEST_DAYS)

    @field_validator("days")
    @classmethod
    def _in_order_from_enrolment(cls, days: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(sorted({0, *days})) if days else ()

    @property
    def last_day(self) -> int:
        """An expiry must be longer than this, or it would erase the first follow-ups before the last is played."""
        return max(self.days, default=0)

    def visit_on(self, day: int) -> int | None:
        """The scheduled day that a visit on ``day`` counts for: the last that has come, or the next if that is near."""
        if not self.days:
            return None
        last = max((one for one in self.days if one <= day), default=0)
        following = next((one for one in self.days if one > max(day, last)), last)
        return following if following - day <= min(self.early_days, day - last) else last


class Protocol(Document):
    """Everything that a study fixes. Each session is stamped with it; docs/protocol.md describes the fields."""

    name: str = "default"
    seed: int | None = Field(default=None, ge=0, lt=2**128)
    cues: str | None = None
    consent: str = Field(default=CONSENT, min_length=1)
    keep_unattributed: bool = False
    expire_after_days: int | None = Field(default=None, ge=1, le=LONGEST_DAYS)
    min_distance_m: float = Field(default=2.0, ge=0, le=4)
    max_attempts: int = Field(default=3, ge=1, le=20)
    latency_s: float = Field(default=0.0, ge=0, le=0.5)
    design: Annotated[Literal["within", "between"], ANY_CASE] = "within"
    enrolment: EnrolmentSettings = Field(default_factory=EnrolmentSettings)
    identification: IdentificationSettings = Field(default_factory=IdentificationSettings)
    schedule: Schedule = Field(default_factory=Schedule)
    condition: tuple[Condition, ...] = ()

    @classmethod
    def from_toml(cls, text: str, origin: str) -> Self:
        """Also refuse settings that contradict each other. A stamp may, once a condition is applied."""
        protocol = super().from_toml(text, origin)
        if faults := "".join(f"\n  {fault}" for fault in protocol._contradictions()):
            raise CuedIdError(f"{origin} cannot be used:{faults}")
        return protocol

    def _contradictions(self) -> Iterator[str]:
        names = Counter(condition.name.casefold() for condition in self.condition)
        yield from (f"condition: the name {name!r} is used more than once" for name in names if names[name] > 1)
        last_day = self.schedule.last_day
        if self.expire_after_days is not None and self.expire_after_days <= last_day:
            yield f"expire_after_days: records would be erased between visits. Give more than the last day, {last_day}"
        used = [self.under(name).identification for name in names] or [self.identification]
        methods = {settings.method for settings in used if settings.response_types == "limb"}
        if methods and "paper" not in methods:
            yield "response_types: 'limb' belongs to the paper's method, so set method = 'paper' too"

    @property
    def has_own_consent(self) -> bool:
        """Whether a study wrote its own wording. A protocol that was saved by 0.1.0 spells out that release's."""
        return self.consent not in BUILT_IN_CONSENTS

    @property
    def records_full_sets(self) -> bool:
        """Whether an identification goes on after its verdict, until every cue has had its turn."""
        chosen = self.identification.full_set
        return bool(self.schedule.days or self.condition) if chosen is None else chosen

    def to_toml(self) -> str:
        """Every setting, as a file that reads back the same."""
        return "\n".join(_toml_lines(self.model_dump(mode="json")))

    def condition_named(self, name: str) -> Condition:
        for condition in self.condition:
            if condition.name.casefold() == unicodedata.normalize("NFC", name).strip().casefold():
                return condition
        known = ", ".join(condition.name for condition in self.condition) or "none"
        raise CuedIdError(f"The protocol has no condition called {name!r}. It has {known}.")

    def under(self, name: str | None) -> Self:
        """The protocol with the settings of the condition ``name`` in force."""
        if name is None:
            return self
        condition = self.condition_named(name)
        changes = condition.model_dump(include=set(IdentificationSettings.model_fields), exclude_none=True)
        identification = self.identification.model_copy(update=changes)
        return self.model_copy(update={"cues": condition.cues or self.cues, "identification": identification})

    def check_loaded(self) -> None:
        """Refuse a protocol whose code was not named on the command line, before anyone has played."""
        for name in (None, *(condition.name for condition in self.condition)):
            self.under(name).identification.check_loaded()

    def with_method(self, method: str) -> Self:
        """The protocol with a method that the user typed. If a condition names it, it is loaded for that one alone."""
        settings = self.identification.with_method(method)
        if any(condition.method == settings.method for condition in self.condition) and names_code(method):
            settings = settings.model_copy(update={"method": self.identification.method})
        return self.model_copy(update={"identification": settings})
