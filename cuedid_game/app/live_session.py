"""Games while they are played: whose frames count, and storing a session as it goes once it is to be kept."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

from cuedid_game.app.presenter import in_play
from cuedid_game.app.view import View
from cuedid_game.errors import CuedIdError
from cuedid_game.game.directors import Director
from cuedid_game.game.records import Command, Header, Input, Session, Trial
from cuedid_game.game.rules import Game, Wait
from cuedid_game.skeleton import Frame, Track
from cuedid_game.sources.source import Scene
from cuedid_game.storage.sessions import Hold
from cuedid_game.storage.store import Store

FRAMES_A_CHUNK = 300


class SessionWriter:
    """Writes one session through ``submit``, which runs jobs in order on another thread.

    The first write that fails is the ``fault``, and no later one is tried.
    """

    def __init__(self, store: Store, submit: Callable[[Callable[[], None]], Future[None]]) -> None:
        self.store = store
        self.fault: CuedIdError | None = None
        self._submit = submit
        self._writes: list[Future[None]] = []

    def write(self, job: Callable[..., object], *args: Any) -> None:
        self._writes.append(self._submit(partial(self._attempt, job, *args)))

    def wait(self) -> None:
        while self._writes:
            self._writes.pop(0).result()

    def _attempt(self, job: Callable[..., object], *args: Any) -> None:
        try:
            if self.fault is None:
                job(*args)
        except CuedIdError as error:
            self.fault = error


class LiveGame(ABC):
    """A game on one player's frames, as `Station.run` plays it.

    ``game`` has the ``over``, ``wait``, ``waited_s``, ``score.points`` and ``abandon`` of the rules' `Game`. ``player``
    is the `BodyLock`'s number for the person playing, or None to take whoever is there next.
    """

    game: Any
    player: int | None = None

    @property
    def begun(self) -> bool:
        """Whether anyone has really played yet. Until then, the body in view may be a bystander's."""
        return self.game.score.points > 0

    def step(self, frame: Frame, player: int | None) -> bool:
        """Play a frame. If it may show someone else, it is played as an empty one and the answer is False."""
        self.player = self.player or player
        paused = self.game.wait == Wait.PAUSED
        same = paused or player in (None, self.player)
        self.play(frame if same and not paused else replace(frame, bodies=()))
        return same

    @abstractmethod
    def play(self, frame: Frame) -> None:
        """Give the rules a frame that holds the player or nobody."""

    @abstractmethod
    def command(self, command: Command) -> None: ...

    @abstractmethod
    def scene(self, scene: Scene) -> Scene:
        """``scene`` with what is flying."""

    @abstractmethod
    def show(self, view: View) -> View: ...

    @abstractmethod
    def finish(self) -> None: ...


class LiveSession(LiveGame):
    """A cued game, with all that a replay needs.

    Nothing reaches the disk until `keep` is called; from then on each trial is committed as it ends.
    """

    game: Game

    def __init__(self, header: Header, director: Director, title: str = "", player: int | None = None) -> None:
        self.header, self.title, self.player = header, title, player
        self.game = Game(header, director)
        self._writer: SessionWriter | None = None
        self._must_be_kept = False
        self._chunks: list[Track] = []
        self._frames: list[Frame] = []
        self._commands: list[Command] = []
        self._inputs: list[Input] = []
        self._n_inputs_saved = 0
        self._finished = False

    @property
    def kept(self) -> bool:
        return self._writer is not None and self.fault is None

    @property
    def fault(self) -> CuedIdError | None:
        """Why a session that was to be kept is not."""
        return self._writer.fault if self._writer else None

    def command(self, command: Command) -> None:
        self._commands.append(command)

    def scene(self, scene: Scene) -> Scene:
        return replace(scene, flight=self.game.flight, mode=self.header.mode)

    def show(self, view: View) -> View:
        return in_play(view, self.game, self.title)

    def play(self, frame: Frame) -> None:
        if self.fault and self._must_be_kept:
            raise self.fault
        for command in self._commands:
            self._inputs.append(Input(time_s=frame.time_s, command=command))
            self.game.command(command)
        self._commands.clear()
        self._frames.append(frame)
        trials = self.game.step(frame)
        if trials or len(self._frames) == FRAMES_A_CHUNK:
            self._commit(trials)

    def keep(self, writer: SessionWriter, person_id: str | None = None, hold: Hold | None = None) -> None:
        """Store the session: whole if it has ended, and otherwise as it goes.

        One that is filed under a person is played in order to be stored, so it stops if the disk fails. Others go on.
        """
        if self._writer:
            return
        self._writer, self._must_be_kept = writer, person_id is not None
        if self._finished:
            writer.write(writer.store.recordings.save, self.session(), person_id, hold)
        else:
            writer.write(writer.store.recordings.begin, self.header, person_id, hold)

    def discard(self) -> None:
        """Take a kept session out of the store again. This waits for the disk."""
        writer, self._writer = self._writer, None
        if writer:
            writer.wait()
            if writer.store.sessions.has(self.header.id):
                writer.store.sessions.delete(self.header.id)

    def finish(self) -> None:
        """End the session. One that was cut short stays unfinished in the store, so an enrolment can be resumed."""
        self._commit([])
        self._finished = True
        if self._writer and self._is_complete:
            self._writer.write(self._writer.store.recordings.finish, self.header.id, self.game.director.verdict)

    def flush(self) -> None:
        """Wait for the writes so far."""
        if self._writer:
            self._writer.wait()
        if self.fault and self._must_be_kept:
            raise self.fault

    def session(self) -> Session:
        trials, verdict = tuple(self.game.trials), self.game.director.verdict
        return Session(self.header, Track.join(self._chunks), trials, tuple(self._inputs), verdict, self._is_complete)

    @property
    def _is_complete(self) -> bool:
        return self.game.director.finished or self.game.director.verdict is not None

    def _commit(self, trials: list[Trial]) -> None:
        if not self._frames:
            return
        track, inputs = Track.from_frames(self._frames), self._inputs[self._n_inputs_saved :]
        self._chunks.append(track)
        self._frames, self._n_inputs_saved = [], len(self._inputs)
        if self._writer:
            self._writer.write(self._writer.store.recordings.append, self.header.id, track, trials, inputs)
