"""One look for every plot: sized for a journal column, and legible in grey and to colour-blind readers."""

from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from typing import Any, Literal

from cycler import cycler
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FuncFormatter
from numpy.typing import ArrayLike

from cuedid_game.evaluation.metrics import Band

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito's palette
MARKERS = ("o", "s", "^", "D", "v", "P")
DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
GREY = "#6b7280"
FONT = "DejaVu Sans"
PANEL_INCHES = (3.5, 2.7)
MAX_NAME_LENGTH, LETTERS_AN_INCH = 26, 17
STRATEGIES = {"information-gain": "Information gain", "random": "Random cues"}
UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlepad": 8,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.w_pad": 0.08,
    "font.family": FONT,
    "font.size": 8,
    "grid.color": "#e5e7eb",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "savefig.dpi": 300,
    "svg.hashsalt": "cuedid",  # The same data gives the same file.
    "text.parse_math": False,  # A dollar sign in a name is a dollar sign.
}


def render(draw: Callable[[], Figure], simulated: bool = False) -> tuple[float, dict[str, bytes]]:
    """Draw a figure in this style, leaving the caller's own settings alone. Gives its width and its files."""
    with style.context(["default", STYLE]):
        figure, images = draw(), {}
        if simulated:  # So that the label stays with a plot that leaves its report.
            figure.set_figheight(figure.get_figheight() + 0.2)
            figure.suptitle("Simulated players", x=0.99, horizontalalignment="right", color=GREY, fontsize=8)
        for ending, undated in UNDATED.items():
            figure.savefig(image := BytesIO(), format=ending, metadata=undated)
            figure.set_layout_engine("none")  # The first layout serves the second file too.
            images[ending] = image.getvalue()
    return figure.get_figwidth(), images


def panels(
    n_columns: int = 1, n_rows: int = 1, inches: tuple[float, float] = PANEL_INCHES, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row, each ``inches`` wide and high."""
    figure = Figure(figsize=(inches[0] * n_columns, inches[1] * n_rows))
    return figure, list(figure.subplots(n_rows, n_columns, squeeze=False, **sharing).flat)


def series(index: int, markers: bool = True) -> dict[str, Any]:
    """The colour, dashes and marker of a plot's ``index``-th line, as arguments of ``Axes.plot``."""
    index %= len(COLOURS)
    return {"color": COLOURS[index], "linestyle": DASHES[index], "marker": MARKERS[index] if markers else ""}


def plot_band(axes: Axes, x: ArrayLike, band: Band, label: str, index: int, markers: bool = True) -> None:
    """A mean curve over its shaded interval."""
    shade(axes, x, band, index)
    axes.plot(x, band.mean, label=label, clip_on=False, **series(index, markers))


def shade(axes: Axes, x: ArrayLike, band: Band, index: int, step: Literal["pre"] | None = None) -> None:
    """An interval, faint and edged so that several can lie over one another."""
    colour = series(index)["color"]
    axes.fill_between(
        x, band.low, band.high, step=step, facecolor=(colour, 0.06), edgecolor=(colour, 0.35), linewidth=0.4
    )


def as_percent(axis: Axis) -> None:
    """Label an axis of shares from 0 to 1 in percent."""
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))


def name_ticks(axis: Axis, names: Sequence[str], **text: Any) -> None:
    """Put names in any script at 0, 1, 2..."""
    labels, families = _legible(names)
    axis.set_ticks(range(len(names)), labels, fontfamily=families, **text)


def legend(figure: Figure | SubFigure, axes: Axes, title: str | None = None) -> None:
    """Below the figure, for what ``axes`` has drawn, with labels in any script."""
    handles, names = axes.get_legend_handles_labels()
    labels, families = _legible(names)
    n_columns = max(
        1,
        min(
            len(labels), int(LETTERS_AN_INCH * figure.bbox.width / figure.dpi) // (6 + max(map(len, labels), default=0))
        ),
    )
    figure.legend(handles, labels, loc="outside lower center", ncols=n_columns, title=title, prop={"family": families})


def shorten(name: str) -> str:
    """Of a long "module:name", the module goes first."""
    name = name.rpartition(":")[2] if len(name) > MAX_NAME_LENGTH else name
    return name if len(name) <= MAX_NAME_LENGTH else name[: MAX_NAME_LENGTH - 1] + "…"


def _legible(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Names cut to length, and the fonts that they need. A letter that no installed font has is spelt as its code."""
    names = [shorten(name) for name in names]
    families = {letter: _family_with(letter) for name in names for letter in name}
    labels = ["".join(letter if families[letter] else f"<{ord(letter):X}>" for letter in name) for name in names]
    return labels, [FONT, *sorted({family for family in families.values() if family} - {FONT})]


@cache
def _family_with(letter: str) -> str | None:
    upright = {font.name for font in font_manager.fontManager.ttflist if font.weight == 400 and font.style == "normal"}
    # Matplotlib's Last Resort font has every letter, but only as a box.
    others = sorted(
        (name for name in upright if "Last Resort" not in name), key=lambda name: ("Sans" not in name, name)
    )
    return next((family for family in (FONT, *others) if ord(letter) in _letters_of(family)), None)


@cache
def _letters_of(family: str) -> frozenset[int]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(font_manager.get_font(path).get_charmap())
