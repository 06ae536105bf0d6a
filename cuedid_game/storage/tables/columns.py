"""A table's columns: what their names mean, in any spelling, and the numbers that people write in their cells."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Joint, Tracking

Role = StrEnum("Role", "X Y Z STATE CONFIDENCE JOINT TIME FRAME DATE PERSON BODY CUE SESSION TAKE OTHER")
AXES = (Role.X, Role.Y, Role.Z)
LABELS = (Role.PERSON, Role.BODY, Role.CUE, Role.SESSION, Role.TAKE)
LARGEST_NUMBER = 1e19  # above Unix time in nanoseconds

_JOINERS = "\u200c\u200d"  # part of the spelling in Persian, Indic scripts and emoji
_NUMBERED = "(id|index|number|num|nr|no|code|label|name)?"
_ROLES = {
    Role.OTHER: ".*birth.*",
    Role.JOINT: f"joint(type)?{_NUMBERED}|bodypart|keypoint|landmark",
    Role.PERSON: f"(subject|person|participant|patient){_NUMBERED}|name",
    Role.BODY: f"(body)?track(ing)?id|(body|skeleton|player|user){_NUMBERED}",
    Role.CUE: f"(cue|gesture|action|activity|exercise){_NUMBERED}|label",
    Role.SESSION: f"(session|recording){_NUMBERED}",
    Role.TAKE: f"(trial|repetition|rep|take|visit|setup|condition|camera|sensor){_NUMBERED}|day|dateid",
    Role.FRAME: "frame(id|index|idx|number|num|no|count|counter)?|index",
    Role.DATE: "(?!.*(time|update|idate)).*date.*",
    Role.TIME: r".*(time|stamp|tick|clock|elapsed|duration|second).*|t|t?(s|sec|ms|millis|us|ns)",
}
_FILLER = re.compile(
    "k4abt|joint(type|s(?!pine|houlder))?|pos(ition)?|coord(inate)?|camera(space)?|world|body|skeleton|landmark"
)
_OF_A_JOINT = [
    re.compile("(?P<joint>.*?)(?P<x>[xyz])(m|cm|mm|met(er|re)s)?"),
    re.compile("(?P<x>[xyz])(?P<joint>.+)"),
    re.compile("(?P<joint>.*?)(?P<state>(track(ing)?)?(state|status)|tracking|tracked)"),
    re.compile("(?P<joint>.*?)(?P<confidence>conf(idence)?(level)?)"),
]
_OTHER_JOINTS = "hip_center spine shoulder_center pelvis spine_navel spine_chest clavicle_left clavicle_right nose"
_OTHER_JOINTS += " eye_left eye_right ear_left ear_right torso"
_NUMBER = re.compile(r"[-+]?(\d[\d.,' ]*\d|\d\.?|[.,]\d+)(e[-+]?\d+)?")
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([{marks}' ]\d{{3}})+"
NO_VALUE = re.compile(r"[-+]?(|nan.*|inf(inity)?|∞|n/?a|null|none|\?|1\.#.*)|#.*[!?]|#n/a")
_STATES = {
    **dict.fromkeys(("0", "nottracked", "untracked", "unseen", "false", "none"), Tracking.UNSEEN),
    **dict.fromkeys(("1", "inferred", "low"), Tracking.INFERRED),
    **dict.fromkeys(("2", "3", "tracked", "true", "medium", "high"), Tracking.TRACKED),
}


class Meaning(NamedTuple):
    """A column's role and, in a wide table, the name or number of its joint."""

    role: Role
    joint: str = ""


def squash(name: object) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def as_label(cell: object) -> str:
    """A cell as printable text with single spaces, without the ".0" that a spreadsheet may add to a number."""
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    return re.sub(r"^(\d+)[.,]0+$", r"\1", "".join(sign for sign in text if sign.isprintable() or sign in _JOINERS))


def _spellings() -> dict[str, str]:
    spellings = {"midspine": "spine_mid", "spinenaval": "spine_navel"}
    for name in [*(joint.name.lower() for joint in Joint), *_OTHER_JOINTS.split()]:
        part, _, side = name.rpartition("_")
        forms = [name, name.replace("center", "centre"), name.replace("center", "centro")]
        forms += [side + part, side[0] + part, part + side[0]] if side in ("left", "right") else []
        spellings |= dict.fromkeys(map(squash, forms), name)
    return spellings


JOINT_NAMES = _spellings()


@lru_cache(maxsize=4096)
def joint_name(cell: str) -> str:
    """The joint that a cell names, such as "hand_left" or "7"; empty if it names none."""
    name = _FILLER.sub("", squash(as_label(cell)))
    return JOINT_NAMES.get(name) or "".join(re.findall("^(?:j|l|lm|kp)?0?([0-9]{1,2})$", name))


@lru_cache(maxsize=4096)
def meaning(column: str) -> Meaning:
    """What a column holds, going by its name."""
    name = squash(column)
    for pattern in _OF_A_JOINT:
        found = pattern.fullmatch(_FILLER.sub("", name))
        if found and (not found["joint"] or joint_name(found["joint"])):
            role = found.groupdict().get("x") or next(key for key in found.groupdict() if key != "joint")
            return Meaning(Role(role), joint_name(found["joint"]))
    return Meaning(next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), Role.OTHER))


@dataclass
class Sheet:
    """Some or all of a file's rows, by line number. ``stated`` overrules what the columns' names mean."""

    cells: pd.DataFrame
    form: str
    notes: list[str]
    decimal: str = "."
    stated: dict[str, Meaning] = field(default_factory=dict)

    def meaning(self, name: str) -> Meaning:
        return self.stated.get(name) or meaning(name)

    def columns(self, *roles: Role) -> list[str]:
        return [name for name in self.cells.columns if self.meaning(name).role in roles]

    def unnamed(self) -> list[str]:
        """The columns that neither the file nor the user has named."""
        return [name for name in self.columns(Role.OTHER) if name.startswith("column ")]

    def state(self, what: str, wanted: str) -> None:
        """Take a user's word that the column of this name or number holds ``what``, and that no other does."""
        numbered = enumerate(self.cells.columns, start=1)
        name = next((name for number, name in numbered if squash(wanted) in (squash(name), str(number))), None)
        if name is None:
            raise CuedIdError(f"there is no column {wanted!r}. Give a column's name, or its number counted from 1.")
        held = meaning(what)
        if held.role == Role.OTHER and what != "other":
            raise CuedIdError(f"a column cannot hold {what!r}. Say person, date, cue, take, time, other or HandLeft_X.")
        if held.role != Role.TAKE:
            self.stated |= {other: Meaning(Role.OTHER) for other in self.cells if self.meaning(other) == held}
        self.stated[name] = held

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats: NaN where it has no value, and infinite beyond any position or time."""
        column = self.cells[name]
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(float)
        else:
            decimal = decimal_mark(cell for cell in column.head(200) if isinstance(cell, str)) or self.decimal
            values = self.convert(name, lambda cell: to_number(cell, decimal), "a number")
        return np.where(np.abs(values) > LARGEST_NUMBER, np.inf, values)

    def states(self, name: str) -> np.ndarray:
        """A column as `Tracking` values. Where it is empty, the coordinates alone say whether a joint was seen."""
        states = self.convert(name, to_state, "a tracking state (0, 1, 2, NotTracked, Inferred or Tracked)")
        return np.nan_to_num(states, nan=Tracking.TRACKED).astype(np.uint8)

    def convert(self, name: str, parse: Callable[[Any], float], expected: str) -> np.ndarray:
        """Parse each distinct cell of a column once, and name the first on which ``parse`` raises ValueError."""
        codes, cells = pd.factorize(self.cells[name])
        values = np.full(len(cells) + 1, np.nan)  # empty cells have the code -1
        for code, cell in enumerate(cells):
            try:
                values[code] = parse(cell)
            except (ValueError, TypeError, OverflowError):
                raise CuedIdError(
                    f"line {self.line(codes == code)} has {str(cell)[:40]!r} in {called(name)}, which is not "
                    f"{expected}. Correct the cell, or empty it."
                ) from None
        return values[codes]

    def line(self, marked: np.ndarray) -> int:
        """The line of the first row that is marked."""
        return self.cells.index[marked.argmax()]

    def groups(self, columns: list[str]) -> np.ndarray:
        """A number for each row, the same where these columns agree, in order of first appearance."""
        if not columns:
            return np.zeros(len(self.cells), int)
        return self.cells.groupby(columns, sort=False, dropna=False, observed=True).ngroup().to_numpy()


def called(column: str) -> str:
    """How a message calls a column."""
    return column if column.startswith("column ") else f"column {column!r}"


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_plain(cell)) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, judged by numbers such as 0,125 or 1.234,5 where it cannot be separating thousands."""
    numbers = [_plain(cell) for cell in cells if is_number(cell)]
    ungrouped = [text for text in numbers if not any(re.fullmatch(_GROUPED.format(marks=mark), text) for mark in ".,")]
    marks = [re.sub("[^.,]", "", number)[-1:] for number in ungrouped]
    return max(".,", key=marks.count) if any(marks) else None


def to_number(cell: Any, decimal: str) -> float:
    if not isinstance(cell, str):
        return float(cell)
    text = _plain(cell)
    if NO_VALUE.fullmatch(text):
        return math.nan
    whole, mark, fraction = text.partition(decimal)
    if re.fullmatch(_GROUPED.format(marks=".,"), whole):
        whole = re.sub("[.,' ]", "", whole)
    return float((whole + mark + fraction).replace(",", "."))


def to_state(cell: object) -> float:
    word = re.sub(r"[.,]0+$", "", _plain(str(cell)))
    if word[:1] != "-" and "." not in word and squash(word) in _STATES:
        return _STATES[squash(word)]
    if not NO_VALUE.fullmatch(word):
        raise ValueError(word)
    return math.nan


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-")
