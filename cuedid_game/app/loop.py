"""The loop: it wakes a script for every frame, and runs slow jobs on other threads so that no frame waits for them."""

import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

from cuedid_game.app.feed import Feed
from cuedid_game.skeleton import Frame
from cuedid_game.sources.source import Scene, Source, SourceError

P = ParamSpec("P")
T = TypeVar("T")
Script: TypeAlias = Generator[None, None, T]
"""A generator that yields whenever it waits for the next frame."""

LONGEST_STEP_S = 0.25
SPARE_S = 0.004
"""How much of a drawn frame may go on waiting for jobs. Most are done by then, and so cost no frame of their own."""


class Layers(Generic[T]):
    """Changes to a value, each of which lasts as long as its ``with`` block. The outermost has the last word."""

    def __init__(self) -> None:
        self._changes: list[Callable[[T], T]] = []

    @contextmanager
    def adding(self, change: Callable[[T], T]) -> Iterator[None]:
        self._changes.append(change)
        try:
            yield
        finally:
            self._changes.remove(change)

    def over(self, value: T) -> T:
        for change in reversed(self._changes):
            value = change(value)
        return value


class Loop:
    """Runs one ``script``. If it ``may_block``, nothing is drawn, and so a job is simply waited for.

    Attributes
    ----------
    clock_s : float
        The time that the loop has run, without its stalls.
    frame : Frame or None
        The new frame for which the script was woken, if there is one.
    result
        What the script returned once it is ``done``, or what it concluded before then.
    """

    def __init__(self, script: Script[Any], may_block: bool = False) -> None:
        self.may_block = may_block
        self.feed: Feed | None = None
        self.frame: Frame | None = None
        self.clock_s = 0.0
        self.done = False
        self.result: Any = None
        self._script = script
        self._scenes = Layers[Scene]()
        self._store_thread = ThreadPoolExecutor(1, "store")
        self._model_thread = ThreadPoolExecutor(1, "model")
        self._now_s: float | None = None
        self._waiting_since_s: float | None = None
        self._spare_until_s = 0.0

    @property
    def source(self) -> Source:
        assert self.feed is not None
        return self.feed.source

    @property
    def player(self) -> int | None:
        """The lock's number for whoever stands there. It changes whenever the person may have."""
        return self.feed.lock.player if self.feed else None

    @property
    def has_signal(self) -> bool:
        return bool(self.feed and self.feed.latest and self.feed.latest.signal)

    @property
    def waited_s(self) -> float:
        """For how long the script has been waiting for a job."""
        return 0.0 if self._waiting_since_s is None else self.clock_s - self._waiting_since_s

    def use(self, source: Source | None) -> None:
        """Change to another source, closing the one in use."""
        if self.feed:
            self.source.close()
        self.feed, self.frame = Feed(source) if source else None, None

    @contextmanager
    def staging(self, change: Callable[[Scene], Scene]) -> Iterator[None]:
        """Add to the scene that a simulated player or the pointer reacts to."""
        with self._scenes.adding(change):
            yield

    def advance(self, now_s: float, scene: Callable[[], Scene]) -> None:
        """Wake the script once for the time that has passed, and once more for each frame that is due."""
        elapsed_s = 0.0 if self._now_s is None else min(now_s - self._now_s, LONGEST_STEP_S)
        self._now_s, self._spare_until_s = now_s, time.perf_counter() + SPARE_S
        self.clock_s += elapsed_s
        self._wake(None)
        feed = self.feed
        frames = feed.frames(elapsed_s, lambda: self._scenes.over(scene())) if feed else iter(())
        while not self.done and self.feed is feed:
            try:
                frame = next(frames, None)
            except SourceError as error:
                self._wake(None, error)
                break
            if frame is None:
                break
            self._wake(frame)

    def submit(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """Start a job on the store's thread. Jobs run in the order in which they were given."""
        return self._store_thread.submit(job, *args, **kwargs)

    def submit_slow(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        """Start a job on a model. These take longer, so they have a thread of their own and never hold up saving."""
        return self._model_thread.submit(job, *args, **kwargs)

    def wait(self, future: Future[T]) -> Script[T]:
        """Wait for a job, while drawing goes on."""
        wait([future], max(self._spare_until_s - time.perf_counter(), 0))
        self._waiting_since_s = self.clock_s
        try:
            while not (self.may_block or future.done()):
                yield
        finally:
            self._waiting_since_s = None
        return future.result()

    def do(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Script[T]:
        """Run a job on the store's thread, and give its result."""
        return (yield from self.wait(self.submit(job, *args, **kwargs)))

    def think(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Script[T]:
        """Run a job on the models' thread, and give its result."""
        return (yield from self.wait(self.submit_slow(job, *args, **kwargs)))

    def conclude(self, result: T) -> T:
        """Let ``result`` stand even if the window is closed on the pages that are still to come."""
        self.result = result
        return result

    def close(self) -> None:
        """Stop wherever the script is. The jobs that it has started are still done."""
        try:
            self._script.close()
        finally:
            self.use(None)
            self._model_thread.shutdown()
            self._store_thread.shutdown()

    def _wake(self, frame: Frame | None, error: SourceError | None = None) -> None:
        if self.done:
            return
        self.frame = frame
        try:
            self._script.throw(error) if error else next(self._script)
        except StopIteration as end:
            self.done, self.result = True, end.value
