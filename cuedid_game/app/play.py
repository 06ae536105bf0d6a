"""One session being played and recorded."""

from collections import deque
from concurrent.futures import Future
from dataclasses import replace

from cuedid_game.app.library import Library
from cuedid_game.game.directors import Director
from cuedid_game.game.records import Command, Header, Input, Session, Trial
from cuedid_game.game.rules import Game, Wait
from cuedid_game.skeleton import Frame, Track

FRAMES_A_CHUNK = 300


class Play:
    """Runs the rules on one player's frames, and keeps what a replay needs.

    Nothing reaches the disk until `keep` is called; from then on each trial is committed as it ends. ``player`` is the
    `BodyLock`'s number for the person playing, or None to take whoever is there next.
    """

    def __init__(self, header: Header, director: Director, title: str = "", best: int | None = None) -> None:
        self.header, self.title, self.best = header, title, best
        self.game = Game(header, director)
        self.player: int | None = None
        self._library: Library | None = None
        self._chunks: list[Track] = []
        self._frames: list[Frame] = []
        self._commands: list[Command] = []
        self._inputs: list[Input] = []
        self._n_inputs_saved = 0
        self._writes: deque[Future] = deque()
        self._finished = False

    @property
    def kept(self) -> bool:
        return self._library is not None

    @property
    def begun(self) -> bool:
        """Whether anyone has really played yet. Until then, the body in view may be a bystander's."""
        return self.game.score.points > 0

    def command(self, command: Command) -> None:
        self._commands.append(command)

    def step(self, frame: Frame, player: int | None) -> bool:
        """Play a frame. If it may show someone else, it is played as an empty one and the answer is False."""
        self.player = self.player or player
        paused = self.game.wait == Wait.PAUSED
        same = paused or player in (None, self.player)
        if paused or not same:
            frame = replace(frame, bodies=())
        for command in self._commands:
            self._inputs.append(Input(time_s=frame.time_s, command=command))
            self.game.command(command)
        self._commands.clear()
        self._frames.append(frame)
        trials = self.game.step(frame)
        if trials or len(self._frames) == FRAMES_A_CHUNK:
            self._commit(trials)
        while self._writes and self._writes[0].done():
            self._writes.popleft().result()
        return same

    def keep(self, library: Library, person_id: str | None = None) -> None:
        """Store the session: whole if it has ended, and otherwise as it goes."""
        if self.kept:
            return
        if self._finished:
            self._writes.append(library.submit(library.store.recordings.save, self.session(), person_id))
        else:
            self._writes.append(library.submit(library.store.recordings.begin, self.header, person_id))
        self._library = library

    def discard(self) -> None:
        """Take a kept session out of the store again."""
        if self._library:
            self._writes.append(self._library.submit(self._library.store.sessions.delete, self.header.id))
        self._library = None

    def finish(self) -> None:
        """End the session. One that was cut short stays unfinished in the store, so an enrolment can be resumed."""
        self._commit([])
        self._finished = True
        if self._library and (self.game.director.finished or self.game.director.verdict):
            store = self._library.store
            self._writes.append(
                self._library.submit(store.recordings.finish, self.header.id, self.game.director.verdict)
            )

    def saved(self) -> None:
        """Wait for the writes so far, and raise if any failed."""
        while self._writes:
            self._writes.popleft().result()

    def session(self) -> Session:
        trials, director = tuple(self.game.trials), self.game.director
        return Session(self.header, Track.join(self._chunks), trials, tuple(self._inputs), director.verdict, True)

    def _commit(self, trials: list[Trial]) -> None:
        if not self._frames:
            return
        track, inputs = Track.from_frames(self._frames), self._inputs[self._n_inputs_saved :]
        self._chunks.append(track)
        self._frames, self._n_inputs_saved = [], len(self._inputs)
        if self._library:
            store = self._library.store
            self._writes.append(self._library.submit(store.recordings.append, self.header.id, track, trials, inputs))
