"""What a user can say about a skeleton table where the file itself leaves doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class LengthUnit(StrEnum):
    METRES = "m"
    CENTIMETRES = "cm"
    MILLIMETRES = "mm"


class TimeUnit(StrEnum):
    DAYS = "days"  # a spreadsheet's dates, shown as numbers
    SECONDS = "s"
    MILLISECONDS = "ms"
    MICROSECONDS = "us"
    TICKS = "ticks"  # 100 ns, as in the Kinect SDK and .NET
    NANOSECONDS = "ns"


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a matter to the reader. A column is given by its name, or by its number counted from 1.

    ``fps`` sets the file's own times aside and spaces the frames evenly.
    """

    unit: LengthUnit | None = None
    time_column: str | None = None
    time_unit: TimeUnit | None = None
    fps: float | None = None
    body_column: str | None = None


class ImportKind(StrEnum):
    """The kinds of source that a table can come from. `SourceKind` has these too, but its package loads NumPy."""

    KINECT = "kinect"
    KINECT_V1 = "kinect-v1"
    WEBCAM = "webcam"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Filing:
    """What to file a recording under. ``bodies`` picks from its bodies; ``cue`` and ``started`` replace its own."""

    kind: ImportKind | None = None
    cue: str | None = None
    bodies: Sequence[str] = ()
    started: datetime | None = None
