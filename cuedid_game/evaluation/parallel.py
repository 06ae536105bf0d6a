"""Long runs: their progress on standard error, and their independent pieces through joblib."""

from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from rich.console import Console
from rich.markup import escape
from rich.progress import track as rich_track

Item = TypeVar("Item")
Result = TypeVar("Result")

REPORT_EVERY_S = 5


def track(items: Iterable[Item], description: str, total: int, show: bool = True) -> Iterator[Item]:
    """Yield ``items`` behind a bar on a terminal, or with a plain line now and then in a log."""
    console = Console(stderr=True, quiet=not show, markup=False, highlight=False)
    if show and console.is_terminal:
        yield from rich_track(items, escape(description), total, console=console, transient=True)
        return
    reported_s = monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if monotonic() - reported_s > REPORT_EVERY_S:
            console.print(f"{description}: {done} of {total}")
            reported_s = monotonic()


def run_all(work: Callable[[Item], Result], tasks: Iterable[Item], jobs: int = -1, progress: str = "") -> list[Result]:
    """``work(task)`` for each task, in order, on ``jobs`` processes (-1: all cores). ``progress`` titles a bar.

    Inside ``joblib.parallel_config(backend="dask")`` the tasks go to that cluster instead.
    """
    tasks = list(tasks)
    parallel = Parallel(n_jobs=max(1, min(effective_n_jobs(jobs), len(tasks))), return_as="generator")
    return list(track(parallel(delayed(work)(task) for task in tasks), progress, len(tasks), bool(progress)))
