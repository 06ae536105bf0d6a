"""A report as sections of paragraphs, tables and plots, written as one HTML file that needs no other."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from rich.cells import cell_len

from cuedid_game import __version__
from cuedid_game.evaluation.report.output import FIGURES, REPORT, write_private
from cuedid_game.evaluation.report.style import styled

PIXELS_PER_INCH = 132
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Table:
    """The first ``n_labels`` columns hold words and the rest figures. A ``folded`` table opens on a click."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    n_labels: int = 1
    folded: bool = False

    def text(self) -> str:
        """The table for a terminal."""
        rows = [[_printable(cell) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

        def pad(cell: str, column: int) -> str:
            space = " " * (widths[column] - cell_len(cell))
            return cell + space if column < self.n_labels else space + cell

        lines = ["  ".join(pad(cell, column) for column, cell in enumerate(row)).rstrip() for row in rows]
        return "\n".join([_printable(self.caption), *(f"  {line}" for line in lines)])


@dataclass(frozen=True)
class Plot:
    """``name`` is the stem of the plot's own files."""

    name: str
    figure: Figure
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


def write_report(folder: Path, title: str, subtitle: str, sections: Sequence[Section]) -> Path:
    """Write ``report.html``, and each plot as SVG and PDF under ``figures``. All text is shown as it is given."""
    (folder / FIGURES).mkdir(parents=True, exist_ok=True)
    plots = [block for section in sections for block in section.blocks if isinstance(block, Plot)]
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=sections,
        version=__version__,
        images={plot.name: base64.b64encode(_save(plot, folder / FIGURES)).decode() for plot in plots},
        pixels_per_inch=PIXELS_PER_INCH,
        kind=lambda block: type(block).__name__,
    )
    return write_private(folder / REPORT, page.encode())


@styled
def _save(plot: Plot, folder: Path) -> bytes:
    """Write the plot's files, and return its SVG."""
    images = {extension: BytesIO() for extension in UNDATED}
    for extension, image in images.items():
        plot.figure.savefig(image, format=extension, metadata=UNDATED[extension])
        plot.figure.set_layout_engine("none")  # The first layout serves the second file too.
        write_private(folder / f"{plot.name}.{extension}", image.getvalue())
    return images["svg"].getvalue()


def _printable(cell: object) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in str(cell))
