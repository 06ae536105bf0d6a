"""A file's cells, and the numbers that people write in them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.skeleton import Tracking
from cuedid_game.storage.tables.names import Role, joint_name, meaning, squash

LARGEST_NUMBER = 1e19
"""Above Unix time in nanoseconds."""

_NUMBER = re.compile(r"[-+]?(\d[\d.,' ]*\d|\d\.?|[.,]\d+)(e[-+]?\d+)?")
_GROUPED = r"[-+]?[1-9]\d{{0,2}}([{marks}' ]\d{{3}})+"
_NO_VALUE = re.compile(r"[-+]?(|nan.*|inf(inity)?|∞|n/?a|null|none|\?|1\.#.*)|#.*[!?]|#n/a")
_STATES = {
    **dict.fromkeys(("0", "nottracked", "untracked", "unseen", "false"), Tracking.UNSEEN),
    **dict.fromkeys(("1", "inferred"), Tracking.INFERRED),
    **dict.fromkeys(("2", "tracked", "true"), Tracking.TRACKED),
}


class Form(StrEnum):
    HEADED = "with a header"
    HEADERLESS = "without a header"
    JSON = "from JSON"


@dataclass
class Table:
    """Cells by line number and column name, with what the reader has to say about them so far."""

    cells: pd.DataFrame
    form: Form = Form.HEADED
    decimal: str = "."
    notes: list[str] = field(default_factory=list)

    def columns(self, *roles: Role) -> list[str]:
        return [name for name in self.cells.columns if meaning(name).role in roles]

    def naming_joints(self) -> list[str]:
        """The columns whose cells are joints' names, whatever the columns are called."""
        texts = self.cells.head(30).select_dtypes(exclude="number")
        return [name for name in texts if any(joint_name(cell).isalpha() for cell in texts[name].unique())]

    def unnamed(self) -> list[str]:
        """The columns at either end of a table without a header that are no part of a joint."""
        ends = {*self.cells.columns[:3], *self.cells.columns[-3:]} if self.form == Form.HEADERLESS else ()
        return [name for name in self.columns(Role.OTHER) if name in ends]

    def column(self, wanted: str) -> str:
        """The column that a user means by a name or a number."""
        for number, name in enumerate(self.cells.columns, start=1):
            if squash(wanted) in (squash(name), str(number)):
                return name
        raise CuedIdError(f"there is no column {wanted!r}. Give a column's name, or its number counted from 1.")

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats: NaN where it has no value, and infinite beyond any position or time."""
        column = self.cells[name]
        if pd.api.types.is_numeric_dtype(column):
            return bounded(column.to_numpy(float))
        decimal = decimal_mark(cell for cell in column.head(1000) if isinstance(cell, str)) or self.decimal
        return bounded(self.convert(name, lambda cell: to_number(cell, decimal), "a number"))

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
            except ValueError:
                line = self.cells.index[np.argmax(codes == code)]
                raise CuedIdError(
                    f"line {line} has {str(cell)[:40]!r} in {label(name)}, which is not {expected}. "
                    "Correct the cell, or empty it."
                ) from None
        return values[codes]


def label(column: str) -> str:
    """How a message calls a column."""
    return column if column.startswith("column ") else f"column {column!r}"


def bounded(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) > LARGEST_NUMBER, np.inf, values)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_plain(cell)) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, judged by numbers such as 0,125 or 1.234,5 where it cannot be separating thousands."""
    numbers = [_plain(cell) for cell in cells if is_number(cell)]
    marks = [re.sub("[^.,]", "", number)[-1:] for number in numbers if not _is_grouped(number)]
    return max(".,", key=marks.count) if any(marks) else None


def to_number(cell: object, decimal: str) -> float:
    if not isinstance(cell, str):
        return float(cell)  # type: ignore[arg-type]
    text = _plain(cell)
    if _NO_VALUE.fullmatch(text):
        return math.nan
    whole, mark, fraction = text.partition(decimal)
    if re.fullmatch(_GROUPED.format(marks=".,"), whole):
        whole = re.sub("[.,' ]", "", whole)
    return float((whole + mark + fraction).replace(",", "."))


def _is_grouped(number: str) -> bool:
    return any(re.fullmatch(_GROUPED.format(marks=mark), number) for mark in ".,")


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-")


def to_state(cell: object) -> float:
    word = re.sub(r"[.,]0+$", "", _plain(str(cell)))
    if _NO_VALUE.fullmatch(word):
        return math.nan
    if squash(word) not in _STATES:
        raise ValueError(word)
    return _STATES[squash(word)]
