"""The people who agreed to be recognised as they walk by, and their walks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cuedid_game.app.station import Station
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import CONSENT
from cuedid_game.game.records import Purpose, Session
from cuedid_game.recognition.walk.recognizer import WalkRecognizer
from cuedid_game.skeleton import KINECT_V1, Clip, SourceKind, Track
from cuedid_game.storage.copies import Copies
from cuedid_game.storage.people import Consent, Person

WALK_CONSENT = (
    "This computer records how you walk, as a stick figure, and will recognise you whenever you pass the sensor. "
    "No picture or sound is recorded. The recordings stay on this computer, and you can have them erased at any time."
)


@dataclass(frozen=True)
class Roll:
    """The store at one ``revision``. The ``recognizer`` is None while nobody has enrolled a walk."""

    revision: int
    names: dict[str, str]
    recognizer: WalkRecognizer | None


class Register:
    """The walks of the station's kind of source. Every method may wait for the disk, so keep them off the frame loop.

    Agreeing to play the game is not agreeing to be known in passing, so this has a ``wording`` of its own, unless a
    study gives one.
    """

    def __init__(self, station: Station, method: str = "cuedid") -> None:
        protocol = station.library.study.protocol
        self.wording = WALK_CONSENT if protocol.consent == CONSENT else protocol.consent
        self._station, self._store, self._kind = station, station.library.store, station.source.kind
        self._method, self._settings = method, protocol.identification
        self._roll: Roll | None = None
        self._clips: dict[str, Clip] = {}

    def roll(self) -> Roll:
        """Everyone as they are now, whichever process enrolled or forgot them."""
        revision = self._store.galleries.revision()
        if self._roll is None or self._roll.revision != revision:
            self._roll = Roll(revision, self._store.people.names(), self._fit())
        return self._roll

    def find(self, name: str) -> Person | None:
        """The person with this name or id; None if they are new. Namesakes are refused."""
        return self._store.people.find(name)

    def has_consented(self, person: Person | None) -> bool:
        return person is not None and self._store.people.has_consented(person.id, self.wording)

    def keep(self, who: Person | str, tracks: Sequence[Track], consent: Consent | None) -> tuple[Person, list[str]]:
        """Store walks, all or none, under a person or a new name. Gives the person and the sessions' ids.

        A walk that is stored already is not added again: its copy would flatter the calibration.
        """
        sessions = [
            Session(self._station.header(Purpose.WALK), self._as_sensed(track), finished=True) for track in tracks
        ]
        copies, ids = Copies(self._store), []
        with self._store.db.writing():
            person = self._admit(who, consent)
            for session in sessions:
                if not (copy := copies.find(session, person.id)):
                    self._store.recordings.save(session, person.id)
                ids.append(copy.id if copy else session.header.id)
        return person, ids

    def _admit(self, who: Person | str, consent: Consent | None) -> Person:
        if consent and isinstance(who, str):
            return self._store.people.add(who, consent)
        if consent and isinstance(who, Person):
            self._store.people.record_consent(who.id, consent)
        if isinstance(who, str) or not self.has_consented(who):
            name = who if isinstance(who, str) else who.name
            raise CuedIdError(f"{name} has not agreed to be recognised as they walk by, so nothing was stored.")
        return who

    def _as_sensed(self, track: Track) -> Track:
        """Without the five joints that playing a Kinect v1 recording adds."""
        n_joints = KINECT_V1.n_joints if self._kind == SourceKind.KINECT_V1 else None
        return replace(track, joints=track.joints[:, :n_joints], states=track.states[:, :n_joints])

    def _fit(self) -> WalkRecognizer | None:
        walks = self._store.galleries.walks(self._kind)
        # Features stay on their clips, so a refit describes only the new walks.
        keys = [f"{session} {clip.times[0]}" for session, clip in zip(walks.sessions, walks.clips, strict=True)]
        self._clips = {key: self._clips.get(key, clip) for key, clip in zip(keys, walks.clips, strict=True)}
        if not self._clips:
            return None
        recognizer = WalkRecognizer(self._method, self._settings.false_accept_rate, self._settings.threshold)
        return recognizer.fit([self._clips[key] for key in keys], walks.people)
