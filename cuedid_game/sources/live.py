"""Reading a device in a process of its own, on one steady clock.

A thread would not do. While a window is dragged on Windows, pygame stays inside one call and holds Python's lock.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from queue import Queue
from typing import Any

from cuedid_game.game.records import Camera
from cuedid_game.skeleton import Frame, SourceKind
from cuedid_game.sources.source import Scene, SourceError, Trouble

Clock = Callable[[], float]
Work = Callable[[], Iterable[object]]

PROCESSES = multiprocessing.get_context("spawn")
BACKLOG = 1800  # messages that wait for a busy game: a minute of frames
SILENT_AFTER_S = 0.5
HUNG_S = 30.0  # Some cameras take 20 s to open.
_SILENT_FRAME_S = 1 / 30
_TICK_S = 1e-4
_IDLE_S = 0.004
_TROUBLED_S = 0.1


class Worker:
    """A process that passes on whatever ``work`` yields, but for None. It ends when the game does."""

    def __init__(self, work: Work, backlog: int = BACKLOG) -> None:
        self._pipe, far_end = PROCESSES.Pipe(duplex=False)
        self._process = PROCESSES.Process(target=_serve, args=(far_end, work, backlog), daemon=True)
        self._process.start()
        far_end.close()
        self.finished = False

    def receive(self, wait_s: float = 0.0) -> Any:
        """The next message, if there is one. Raises `SourceError` if the work has failed, `EOFError` if it crashed."""
        try:
            if self.finished or not self._pipe.poll(wait_s):
                return None
            message = self._pipe.recv()
        except OSError as error:  # Windows reports the end of a pipe in this way.
            raise EOFError from error
        if isinstance(message, SourceError):
            raise message
        self.finished = message is None
        return message

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(pipe: Connection, work: Work, backlog: int) -> None:
    """Send the messages, and at last None or a `SourceError`. They wait in a queue, as a pipe holds only a few."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The game decides when to stop.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):  # Drivers write their logs straight to the terminal, from C++.
        os.dup2(nowhere, stream)
    waiting: Queue[object] = Queue(backlog)
    threading.Thread(target=_send, args=(pipe, waiting), daemon=True).start()
    try:
        for message in work():
            if message is not None:
                waiting.put(message)
            time.sleep(_IDLE_S if message is None else _TROUBLED_S if isinstance(message, Trouble) else 0)
        waiting.put(None)
    except SourceError as error:
        waiting.put(error)
    except Exception as error:  # Standard error is shut, so the pipe is the only way to tell.
        waiting.put(SourceError(f"The source failed ({error}). See what it needs in docs/sources.md."))
    waiting.join()


def _send(pipe: Connection, waiting: Queue[object]) -> None:
    try:
        while True:
            pipe.send(waiting.get())
            waiting.task_done()
    except OSError:  # The game was killed, and the device must not stay on.
        os._exit(0)


class LiveSource:
    """A device whose `Worker` sends a `Frame` for each measurement, and a `Trouble` while there are none.

    While frames flow, they keep the spacing that the device gave them, however late they are polled. Across a silence
    ``clock`` measures the gap, so times only increase even if the device starts counting again. A worker that crashes
    or hangs is replaced. ``starting`` and ``silent`` are the troubles before and after the first frame, for when the
    worker names none.
    """

    camera = Camera()
    live = True
    exhausted = False

    def __init__(
        self,
        kind: SourceKind,
        start: Callable[[], Worker],
        starting: Trouble,
        silent: Trouble,
        clock: Clock = time.perf_counter,
    ) -> None:
        self.kind = kind
        self.trouble: Trouble | None = starting
        self._start, self._worker, self._silent, self._clock = start, start(), silent, clock
        self._time_s = 0.0
        self._device_s: float | None = None
        self._answered_at = self._given_at = clock()

    def poll(self, scene: Scene) -> Frame | None:
        message, now = self._receive(), self._clock()
        step_s = now - self._given_at
        if isinstance(message, Frame):
            if self._device_s is not None and not self.trouble:
                measured_s = message.time_s - self._device_s
                step_s = measured_s if 0 < measured_s < step_s + SILENT_AFTER_S else step_s
            self._device_s, self.trouble = message.time_s, None
            return Frame(self._advance(step_s, now), message.bodies, message.floor)
        overdue = now - self._answered_at > SILENT_AFTER_S
        self.trouble = message or self.trouble or (self._silent if overdue else None)
        return Frame(self._advance(step_s, now), signal=False) if self.trouble and step_s >= _SILENT_FRAME_S else None

    def close(self) -> None:
        self._worker.close()

    def _understand(self, message: Any) -> Frame | Trouble | None:
        """For a worker that sends more than frames and troubles."""
        return message

    def _receive(self) -> Frame | Trouble | None:
        try:
            message = self._worker.receive()
        except EOFError:
            if self._device_s is None:
                cure = "See what it needs in docs/sources.md."
                raise SourceError(f"The {self.kind}'s process crashed as it started. {cure}") from None
            return self._restart()
        if message is None:
            return self._restart() if self._clock() - self._answered_at > HUNG_S else None
        self._answered_at = self._clock()
        return self._understand(message)

    def _restart(self) -> Trouble:
        self._worker.close()
        self._worker, self._answered_at = self._start(), self._clock()
        return self._silent

    def _advance(self, step_s: float, now: float) -> float:
        self._time_s += max(step_s, _TICK_S)
        self._given_at = now
        return self._time_s
