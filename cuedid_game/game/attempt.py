"""One asteroid, from its warning to its fate."""

from dataclasses import dataclass, field

import numpy as np

from cuedid_game.game.collision import Contact, first_contact
from cuedid_game.game.cues import Cue
from cuedid_game.game.flaws import find_flaw
from cuedid_game.game.flight import Flight
from cuedid_game.game.records import Flaw, Header, Result, Trial
from cuedid_game.game.stance import Stance
from cuedid_game.skeleton import LIMB_JOINTS, Clip, Frame, Hit, Limb, Track, level

_LIMB_OF = {joint: limb for limb, joints in LIMB_JOINTS.items() for joint in joints}


@dataclass
class Attempt:
    """Collects the player's frames while an asteroid flies.

    A frame shows the player as they were a latency earlier, so it is matched with the asteroid of that moment.
    ``swinging`` are the limbs that never came to rest before the throw.
    """

    header: Header
    index: int
    cue: Cue
    flight: Flight
    stance: Stance
    swinging: set[Limb]
    frames: list[Frame] = field(default_factory=list)
    _joints: list[np.ndarray] = field(default_factory=list)

    @property
    def latency_s(self) -> float:
        return self.header.protocol.latency_s

    @property
    def start_s(self) -> float:
        return self.flight.start_s + self.latency_s

    def add(self, frame: Frame) -> Trial | None:
        """Take the next frame of the player. Gives the trial once the asteroid is hit or gone."""
        self.frames.append(frame)
        self._joints.append(level(frame.bodies[0].joints, frame.floor))
        if len(self.frames) < 2 or self.frames[-2].time_s < self.start_s:
            return None
        before_s, after_s = self.frames[-2].time_s - self.latency_s, frame.time_s - self.latency_s
        contact = first_contact(self.flight, self._joints[-2], self._joints[-1], before_s, after_s)
        if contact:
            return self.trial(Result.HIT, frame.time_s, self._hit(contact), self._flaw(contact))
        return self.trial(Result.MISS, frame.time_s) if after_s >= self.flight.end_s else None

    def trial(self, result: Result, end_s: float, hit: Hit | None = None, flaw: Flaw | None = None) -> Trial:
        return Trial(
            index=self.index,
            cue=self.cue.id,
            key=self.cue.key,
            start_s=min(self.start_s, end_s),
            end_s=end_s,
            result=result,
            flight=self.flight,
            hit=hit,
            flaw=flaw,
        )

    def response(self, trial: Trial) -> Clip:
        return Track.from_frames(self.frames).clip(trial.start_s, trial.end_s, trial.hit, self.header.mode.label)

    def _hit(self, contact: Contact) -> Hit:
        right, up = self.stance.to_body(self.flight.position(contact.time_s)).tolist()
        return Hit(_LIMB_OF[contact.joint], (right, up))

    def _flaw(self, contact: Contact) -> Flaw | None:
        if _LIMB_OF[contact.joint] in self.swinging:
            return Flaw.FLAILING
        times = np.array([frame.time_s for frame in self.frames])
        return find_flaw(np.array(self._joints) / self.stance.height_m, times, self.start_s, contact.joint, self.header)
