"""The record that every reader returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cuedid_game.skeleton import Clip


class Instance(NamedTuple):
    """One labelled clip. ``day`` counts days since 1970, its fraction orders a day's visits, and NaN is undated."""

    clip: Clip
    person: str
    cue: str
    visit: str
    posture: str = ""
    camera: str = ""
    day: float = np.nan


@dataclass(frozen=True, eq=False)
class Dataset:
    """Clips and their labels. Each array has one entry a clip, and no two people share a visit's label.

    A visit is one recording. ``notes`` are for the reader of a report, such as what was left out.
    """

    name: str
    credit: str
    clips: list[Clip]
    people: np.ndarray
    cues: np.ndarray
    visits: np.ndarray
    postures: np.ndarray
    cameras: np.ndarray
    days: np.ndarray
    simulated: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        name: str,
        instances: Iterable[Instance],
        credit: str = "",
        simulated: bool = False,
        notes: Iterable[str] = (),
    ) -> "Dataset":
        rows = list(instances)
        return cls(
            name,
            credit,
            clips=[row.clip for row in rows],
            people=np.array([row.person for row in rows], str),
            cues=np.array([row.cue for row in rows], str),
            visits=np.array([f"{row.person}/{row.visit}" for row in rows], str),
            postures=np.array([row.posture for row in rows], str),
            cameras=np.array([row.camera for row in rows], str),
            days=np.array([row.day for row in rows], float),
            simulated=simulated,
            notes=tuple(notes),
        )

    def __len__(self) -> int:
        return len(self.clips)

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self)} {self.origin} clips of {len(set(self.people))} people>"

    @property
    def origin(self) -> str:
        return "simulated" if self.simulated else "real"

    def take(self, rows: np.ndarray | Sequence[int]) -> "Dataset":
        """The clips at ``rows`` (indices or a mask), with their labels."""
        chosen = np.arange(len(self))[rows]
        labels = {name: value[chosen] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, clips=[self.clips[row] for row in chosen], **labels)  # type: ignore[arg-type]
