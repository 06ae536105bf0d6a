"""What a user can say about a skeleton table where the file itself leaves doubt."""

from collections.abc import Mapping, Sequence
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


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a matter to the reader. A column is given by its name, or by its number counted from 1.

    docs/data.md explains each option. ``columns`` says what columns hold: ``{"who": "person"}``.
    """

    unit: LengthUnit | None = None
    time_column: str | None = None
    time_unit: TimeUnit | None = None
    fps: float | None = None
    body_column: str | None = None
    columns: Mapping[str, str] | None = None
    header: str | None = None
    joints: str | None = None
    axes: str | None = None
    date_order: DateOrder | None = None


class ImportKind(StrEnum):
    """The kinds of source that a table can come from. `SourceKind` has these too, but its package loads NumPy."""

    KINECT = "kinect"
    KINECT_V1 = "kinect-v1"
    WEBCAM = "webcam"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Filing:
    """What to file a recording under. ``bodies`` picks from its bodies; ``cue`` and ``started`` replace its own.

    ``by_person`` gathers the takes by the person that the file names, and not by their body.
    """

    kind: ImportKind | None = None
    cue: str | None = None
    bodies: Sequence[str] = ()
    started: datetime | None = None
    by_person: bool = False
