"""The record that every reader returns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from cuedid_game.errors import CuedIdError
from cuedid_game.game.records import Purpose
from cuedid_game.skeleton import Clip, LabelledClips

DAYS = "days"
"""The column of days since a person's enrolment."""


class Instance(NamedTuple):
    """One labelled clip. ``day`` counts days since 1970, its fraction orders a day's visits, and NaN is undated.

    ``labels`` are any others, such as a condition or a repetition.
    """

    clip: Clip
    person: str
    cue: str
    visit: str
    posture: str = ""
    camera: str = ""
    day: float = np.nan
    labels: Mapping[str, str] = MappingProxyType({})


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset(LabelledClips):
    """Labelled clips with all else that is known of them. No two people share a visit's label.

    Attributes
    ----------
    labels
        Other columns, as text, with one entry a clip.
    factors
        The columns by which a report breaks its results down, unless it is told others.
    sessions
        From a store or its export: a row for each session, with its labels, its attempts and its live verdict.
    notes
        For the reader of a report, such as what was left out.
    """

    name: str
    credit: str = ""
    postures: np.ndarray
    cameras: np.ndarray
    days: np.ndarray
    labels: Mapping[str, np.ndarray] = field(default_factory=dict)
    factors: tuple[str, ...] = ()
    sessions: pd.DataFrame | None = None
    simulated: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, instances: Iterable[Instance], credit: str = "", **details: Any) -> Self:
        rows = list(instances)
        columns = dict.fromkeys(column for row in rows for column in row.labels)
        return cls(
            name=name,
            credit=credit,
            clips=[row.clip for row in rows],
            people=np.array([row.person for row in rows], str),
            cues=np.array([row.cue for row in rows], str),
            visits=np.array([f"{row.person}/{row.visit}" for row in rows], str),
            postures=np.array([row.posture for row in rows], str),
            cameras=np.array([row.camera for row in rows], str),
            days=np.array([row.day for row in rows], float),
            labels={column: np.array([row.labels.get(column, "") for row in rows], str) for column in columns},
            **details,
        )

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self)} {self.origin} clips of {len(set(self.people))} people>"

    @property
    def origin(self) -> str:
        return "simulated" if self.simulated else "real"

    @property
    def is_enrolment(self) -> np.ndarray:
        """(clips,) False for the responses of an identification."""
        return self.labels.get("purpose", np.full(len(self), "")) != Purpose.IDENTIFICATION

    @property
    def days_since_enrolment(self) -> np.ndarray:
        """(clips,) whole days since the person first enrolled; NaN if either is undated, or they never did."""
        days = pd.Series(np.floor(self.days))
        return (days - days.where(self.is_enrolment).groupby(self.people).transform("min")).to_numpy()

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every column that has a value, as text, with a row for each clip."""
        days = np.array(["" if np.isnan(day) else f"{day:.0f}" for day in self.days_since_enrolment], str)
        columns = {"visit": self.visits, "posture": self.postures, "camera": self.cameras} | dict(self.labels)
        columns |= {"person": self.people, "cue": self.cues} | ({DAYS: days} if (days != "").any() else {})
        return pd.DataFrame({name: values for name, values in columns.items() if (values != "").any() or name == "cue"})

    def column_name(self, name: str) -> str:
        """The column that ``name`` means, in whatever letter case."""
        found = [column for column in self.table if column.casefold() == name.strip().casefold()]
        if not found:
            raise CuedIdError(f"{self.name} has no column {name!r}. It has {', '.join(sorted(self.table))}.")
        return found[0]

    def column(self, name: str) -> np.ndarray:
        return self.table[self.column_name(name)].to_numpy(str)

    def take(self, rows: np.ndarray | Sequence[int]) -> Self:
        return replace(super().take(rows), labels={name: values[rows] for name, values in self.labels.items()})
