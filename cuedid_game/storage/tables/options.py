"""What a user can say about a skeleton table where the file itself leaves doubt."""

from dataclasses import dataclass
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
