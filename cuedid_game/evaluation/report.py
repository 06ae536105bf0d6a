"""The one kind of report: sections of paragraphs, tables and plots, for a terminal, as JSON and as a folder."""

import base64
import json
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable

from cuedid_game import __version__
from cuedid_game.errors import CuedIdError
from cuedid_game.evaluation.plots import render
from cuedid_game.storage.database import private_file
from cuedid_game.storage.store import Store

PAGE, FIGURES = "report.html", "figures"
PIXELS_PER_INCH = 132
SIMULATED = "These players are simulated. The figures test the software and support no claim about real people."
INTERVALS = (
    "Brackets, bars and shading are 95% intervals over people, however many responses each gave. A share's interval "
    "allows for one more person, unlike any who took part, so it is wide when people are few."
)


@dataclass(frozen=True)
class Table:
    """The first ``n_labels`` columns hold words and the rest figures. A ``folded`` table opens on a click."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    n_labels: int = 1
    folded: bool = False

    def text(self) -> str:
        """The table for a terminal or a log. Its lines are never wrapped."""
        columns = (
            Column(_printable(name), justify="left" if place < self.n_labels else "right")
            for place, name in enumerate(self.columns)
        )
        table = RichTable(*columns, box=None, padding=(0, 0, 0, 2))
        for row in self.rows:
            table.add_row(*map(_printable, row))
        console = Console(width=10_000, color_system=None, markup=False, emoji=False, force_jupyter=False)
        with console.capture() as printed:
            console.print(table)
        return "\n".join([_printable(self.caption), *map(str.rstrip, printed.get().splitlines())])


@dataclass(frozen=True)
class Plot:
    """``name`` is the stem of the plot's own files. It is drawn only when the report is saved."""

    name: str
    draw: Callable[[], Figure]
    caption: str


@dataclass(frozen=True)
class Note:
    """A paragraph that the reader must not miss, such as a limit of the data."""

    text: str


Block = str | Note | Table | Plot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


class Report(ABC):
    """What every finished experiment is.

    Attributes
    ----------
    FILES
        What each report of this kind writes, the JSON first. A folder that holds them all holds an earlier one.
    OPTIONAL
        Patterns for the files that only some of them write, so that none is left over from the earlier one.
    store
        Where the people came from, if it was a store and the files name them.
    """

    FILES: ClassVar[tuple[str, ...]]
    OPTIONAL: ClassVar[tuple[str, ...]] = ()
    store: Store | None = None

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def headline(self) -> str: ...

    @property
    def simulated(self) -> bool:
        return False

    @abstractmethod
    def sections(self) -> list[Section]: ...

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """The results for programs."""

    def writers(self) -> Iterator[tuple[str, Callable[[Path], object]]]:
        """Any other files: each one's name, and what writes it to a given path."""
        return iter(())

    def __str__(self) -> str:
        """The notes, and the tables that are not folded."""
        parts = [f"{self.title}\n{self.headline}"]
        for section in self.sections():
            notes = "\n".join(f"Note: {_printable(block.text)}" for block in section.blocks if isinstance(block, Note))
            shown = [block.text() for block in section.blocks if isinstance(block, Table) and not block.folded]
            parts += [f"== {section.title} ==", notes, *shown] * bool(shown or notes)
        return "\n\n".join(filter(None, parts))

    def as_json(self) -> dict[str, Any]:
        """The figures as plain values. What was not measured is None."""
        return _plain({"version": __version__} | self.figures())

    @classmethod
    def check_destination(cls, folder: Path | str) -> Path:
        """Refuse a folder that cannot be written, or where anything but an earlier such report would be replaced.

        Call it before a long run too, so that the refusal does not come after it.
        """
        folder = Path(folder).expanduser().absolute()
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise CuedIdError(f"Cannot write the report into {folder}. Give --out a folder that is writable.")
        taken = {path.name for pattern in (*cls.FILES, PAGE, *cls.OPTIONAL) for path in folder.glob(pattern)}
        if taken and not taken >= set(cls.FILES):
            names = ", ".join(sorted(taken)[:3])
            raise CuedIdError(
                f"{folder} holds other files that would be replaced ({names}). Give --out another folder."
            )
        return folder

    def save(self, folder: Path | str) -> Path:
        """Write the page, its plots and the results into ``folder``, and return the page's path.

        The page needs no other file. Only their owner can read the files, since results name people.
        """
        folder, sections, writers = self.check_destination(folder), self.sections(), dict(self.writers())
        plots = [block for section in sections for block in section.blocks if isinstance(block, Plot)]
        images = {plot.name: render(plot.draw, self.simulated) for plot in plots}
        environment = Environment(
            loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        page = environment.get_template("report.html.j2").render(
            report=self,
            sections=sections,
            version=__version__,
            widths={name: int(inches * PIXELS_PER_INCH) for name, (inches, _) in images.items()},
            images={name: base64.b64encode(forms["svg"]).decode() for name, (_, forms) in images.items()},
            kind=lambda block: type(block).__name__,
        )
        contents = {self.FILES[0]: json.dumps(self.as_json(), indent=1).encode(), PAGE: page.encode()}
        contents |= {
            f"{FIGURES}/{name}.{end}": data for name, (_, forms) in images.items() for end, data in forms.items()
        }
        if self.store:  # First, so that forgetting a person also points to what a killed run leaves behind.
            holding = sorted({name.partition("/")[0] for name in (*contents, *writers)})
            self.store.log_export(folder, self.store.people.names(), holding=holding)
        for path in [path for pattern in self.OPTIONAL for path in folder.glob(pattern)]:
            path.unlink(missing_ok=True)
        for name in (*writers, *contents):
            with private_file(folder / name, overwrite=True) as draft:
                writers[name](draft) if name in writers else draft.write_bytes(contents[name])
        return folder / PAGE


def plot_files(*names: str) -> tuple[str, ...]:
    """The patterns of `Report.OPTIONAL` for the plots whose names match these."""
    return tuple(f"{FIGURES}/{name}.{ending}" for name in names for ending in ("svg", "pdf"))


def _plain(value: Any) -> Any:
    """``value`` in JSON's own types. Dataclasses and named tuples become objects, and NaN becomes None."""
    if is_dataclass(value):
        return _plain(vars(value))
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def _printable(cell: object) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in str(cell))
