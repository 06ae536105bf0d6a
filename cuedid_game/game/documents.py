"""Checked, unchangeable records, and reading them from the TOML that people edit."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from cuedid_game.errors import CuedIdError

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
