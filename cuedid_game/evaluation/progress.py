"""Progress of long runs, on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track as rich_track

Item = TypeVar("Item")

PLAIN_REPORTS = 4


def track(items: Iterable[Item], description: str, total: int, show: bool = True) -> Iterator[Item]:
    """Yield ``items`` behind a bar on a terminal, or behind a few plain lines in a log."""
    console = Console(stderr=True, quiet=not show, markup=False, highlight=False)
    if show and console.is_terminal:
        yield from rich_track(items, escape(description), total, console=console, transient=True)
        return
    for done, item in enumerate(items, 1):
        yield item
        if done * PLAIN_REPORTS // total > (done - 1) * PLAIN_REPORTS // total:
            console.print(f"{description}: {done} of {total}")
