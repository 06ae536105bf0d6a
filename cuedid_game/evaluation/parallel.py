"""Independent pieces of a long run, through joblib."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs

from cuedid_game.evaluation.progress import track

Task = TypeVar("Task")
Result = TypeVar("Result")


def run_all(
    work: Callable[[Task], Result], tasks: Iterable[Task], description: str, *, jobs: int = -1, progress: bool = True
) -> list[Result]:
    """``work(task)`` for each task, in order, on ``jobs`` processes (-1: all cores).

    Inside ``joblib.parallel_config(backend="dask")`` the tasks go to that cluster instead. ``work`` is sent with
    every task, so a few large tasks are better than many small ones.
    """
    tasks = list(tasks)
    parallel = Parallel(n_jobs=max(1, min(effective_n_jobs(jobs), len(tasks))), return_as="generator")
    return list(track(parallel(delayed(work)(task) for task in tasks), description, len(tasks), progress))
