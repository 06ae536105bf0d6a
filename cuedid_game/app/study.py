"""A study: its protocol and cue files, who plays under which condition, and who is due."""

import hashlib
import math
import random
import secrets
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cuedid_game.errors import CuedIdError
from cuedid_game.game.cues import CueSet
from cuedid_game.game.directors import make_plan, teaching_plan
from cuedid_game.game.protocol import EnrolmentSettings, PlayMode, Protocol
from cuedid_game.game.records import Camera, Header, Purpose
from cuedid_game.game.rules import cues_for_mode
from cuedid_game.paths import ASSETS, PROTOCOL_FILE, read_toml_text
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.database import private_file

if TYPE_CHECKING:
    from cuedid_game.storage.sessions import SessionInfo
    from cuedid_game.storage.store import Store

STANDARD_CUES = ASSETS / "cues.toml"


@dataclass(frozen=True)
class Due:
    """Where someone stands in the schedule on the date ``today``.

    ``day`` is the next scheduled visit that they have yet to complete, ``on`` its date, and ``conditions`` what is left
    of it, in order; ``day`` is None when no visit is left. ``missed`` are the earlier ones that were not completed.
    """

    today: date
    day: int | None
    on: date | None
    conditions: tuple[str, ...] = ()
    missed: tuple[int, ...] = ()

    @property
    def is_due(self) -> bool:
        return self.on is not None and self.on <= self.today

    def as_json(self) -> dict[str, Any]:
        on = self.on and self.on.isoformat()
        return {"due": self.is_due, "day": self.day, "date": on, "conditions": self.conditions, "missed": self.missed}

    def __str__(self) -> str:
        missed = f"; missed day {', '.join(map(str, self.missed))}" if self.missed else ""
        if self.on is None:
            return f"finished{missed}"
        when = "due today" if self.on == self.today else f"due since {self.on}" if self.is_due else f"on {self.on}"
        conditions = f" ({', '.join(self.conditions)})" if self.conditions else ""
        return f"day {self.day}{conditions} {when}{missed}"


class Participant:
    """One person's way through a study. ``number`` is their place in the order of enrolment, from 1.

    Only ``sessions`` that are finished and not set aside count, so excluding one makes it due again.
    """

    def __init__(self, protocol: Protocol, number: int, sessions: Sequence["SessionInfo"], today: date) -> None:
        self._protocol, self._number, self._today = protocol, number, today
        games = [info for info in sessions if info.purpose != Purpose.WALK and _day(info) <= today]
        self._sessions = [info for info in games if not info.excluded]
        self._enrolled = min(map(_day, self._sessions), default=today)
        self.visit = len({*map(_day, self._sessions), today})
        self.scheduled_day = protocol.schedule.visit_on((today - self._enrolled).days)
        self.n_played_today = sum(_day(info) == today for info in games)

    def next_condition(self, purpose: Purpose) -> str | None:
        """The condition that this visit has seen least, so that a further game begins another round of them."""
        order = self._order(purpose, self.scheduled_day)
        return min(order, key=self._played(purpose, self.scheduled_day).__getitem__)

    def due(self) -> Due:
        assert self.scheduled_day is not None
        left = {day: self._left(day) for day in self._protocol.schedule.days}
        missed = tuple(day for day in left if left[day] and day < self.scheduled_day)
        day = next((day for day in left if left[day] and day >= self.scheduled_day), None)
        if day is None:
            return Due(self._today, None, None, missed=missed)
        return Due(self._today, day, self._enrolled + timedelta(day), tuple(filter(None, left[day])), missed)

    def _left(self, day: int) -> list[str | None]:
        purpose = Purpose.IDENTIFICATION if day else Purpose.ENROLMENT
        played = self._played(purpose, day)
        return [name for name in self._order(purpose, day) if not (played[name] if name else played)]

    def _played(self, purpose: Purpose, scheduled_day: int | None) -> Counter[str | None]:
        """The conditions played at a visit, which with no schedule is today's. Enrolments count on any day."""
        done = [info for info in self._sessions if info.finished]
        if purpose == Purpose.ENROLMENT:
            return Counter(info.condition for info in done if info.purpose != Purpose.IDENTIFICATION)
        visit_on = self._protocol.schedule.visit_on
        return Counter(
            info.condition
            for info in done
            if info.purpose == purpose
            and not info.claim
            and visit_on((_day(info) - self._enrolled).days) == scheduled_day
            and (scheduled_day is not None or _day(info) == self._today)
        )

    def _order(self, purpose: Purpose, scheduled_day: int | None) -> list[str | None]:
        """The sessions of a visit, by their conditions. None is one that belongs to no condition, or to all."""
        protocol = self._protocol
        names = [condition.name for condition in protocol.condition]
        if not names:
            return [None]
        if protocol.design == "between":
            # Whoever has begun stays in their group, even in a store that theirs was merged into.
            began = (info.condition for info in self._sessions if info.condition in names)
            return [next(began, names[_group(self._number, len(names), protocol.seed)])]
        orders = balanced_orders(len(names))
        n_earlier = self.visit - 1 if scheduled_day is None else protocol.schedule.days.index(scheduled_day)
        turn = _group(self._number, len(orders), protocol.seed) + (0 if purpose == Purpose.ENROLMENT else n_earlier)
        order = [names[index] for index in orders[turn % len(orders)]]
        if purpose != Purpose.ENROLMENT:
            return list(order)
        # One enrolment serves all the conditions that throw the same cues in the same mode.
        games = {(condition.mode, condition.cues): condition.name for condition in reversed(protocol.condition)}
        return [name for name in order if name in games.values()] if len(games) > 1 else [None]


def balanced_orders(n_conditions: int) -> list[tuple[int, ...]]:
    """A Williams design: each condition is equally often in each place, and follows each other one equally often."""
    first = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(n_conditions)]
    orders = [tuple((index + shift) % n_conditions for index in first) for shift in range(n_conditions)]
    return orders + [order[::-1] for order in orders] if n_conditions % 2 else orders


def _group(number: int, n_groups: int, seed: int | None) -> int:
    """Each block of ``n_groups`` people has one in every group: shuffled by the seed, and in turn without one."""
    block, place = divmod(number - 1, n_groups)
    if seed is None:
        return place
    return random.Random(_derive(seed, "block", block)).sample(range(n_groups), n_groups)[place]


def _derive(seed: int, *circumstances: object) -> int:
    """A seed that is the same whenever the study's seed and the circumstances are, and unrelated otherwise."""
    return int.from_bytes(hashlib.sha256(" ".join(map(str, (seed, *circumstances))).encode()).digest()[:6])


def _day(info: "SessionInfo") -> date:
    return date.fromisoformat(info.day)


@dataclass(frozen=True)
class Study:
    """A protocol with its cues. ``cue_sets`` holds those of the conditions that have their own, by condition."""

    protocol: Protocol
    cue_set: CueSet
    cue_sets: Mapping[str, CueSet] = field(default_factory=dict)

    def plan(
        self,
        store: "Store",
        purpose: Purpose,
        source: SourceKind,
        camera: Camera,
        mode: PlayMode,
        person_id: str | None = None,
        day: date | None = None,
        condition: str | None = None,
        claim: bool = False,
        teach: bool = False,
    ) -> Header:
        """The header of the next session: its condition, its visit, its seed and its order of cues.

        Parameters
        ----------
        mode : PlayMode
            Holds unless the condition has one.
        person_id : str, optional
            Who enrols, who is known to play, or who the player claims to be.
        day : date, optional
            The date of a simulated visit.
        condition : str, optional
            Stands in for the one that is next.
        claim, teach : bool
            An identification that only checks a claim, and one that also teaches a new set-up. Neither is a follow-up.
        """
        started = _start_on(day, source)
        facts: dict[str, Any] = {"purpose": purpose, "source": source, "camera": camera, "started": started}
        if purpose not in (Purpose.ENROLMENT, Purpose.IDENTIFICATION):
            return Header(**facts, protocol=self.protocol, mode=mode, cue_set=self.cue_set)
        is_visit = not (claim or teach)
        with store.db.reading():
            participant, turn = self._participant(store, purpose, person_id, started.astimezone().date())
        if condition is not None:
            condition = self.protocol.condition_named(condition).name
        elif participant and is_visit:
            condition = participant.next_condition(purpose)
        elif is_visit and self.protocol.condition:
            condition = self.protocol.condition[turn[-1] % len(self.protocol.condition)].name
        if participant and is_visit:
            facts |= {"visit": participant.visit, "scheduled_day": participant.scheduled_day}
        seed = secrets.randbits(48) if self.protocol.seed is None else _derive(self.protocol.seed, *turn)
        header = Header(**facts, **self._under(condition, mode), condition=condition, seed=seed, claim=not is_visit)
        return header.model_copy(update={"plan": _cues_of(header, teach)})

    def due(self, store: "Store", today: date | None = None) -> dict[str, Due]:
        """Everyone's next visit, by their id. Empty if the protocol has no schedule."""
        if not self.protocol.schedule.days:
            return {}
        today, sessions = today or date.today(), defaultdict(list)
        with store.db.reading():
            for info in store.sessions.all():
                sessions[info.identity].append(info)
            people = store.people.all()
        return {one.id: Participant(self.protocol, one.number, sessions[one.id], today).due() for one in people}

    def expiry_days(self, store: "Store") -> int | None:
        """How long records last. The protocol's word comes before the operator's."""
        return self.protocol.expire_after_days or store.expiry_days()

    def check_expiry(self, days: int) -> None:
        """Refuse an operator's expiry that was chosen before the store had a study with a longer schedule."""
        if days <= (last_day := self.protocol.schedule.last_day):
            raise CuedIdError(
                f"The operator's expiry of {days} days would erase a study that runs for {last_day}. "
                "Give the protocol a longer expire_after_days."
            )

    def prior(self, store: "Store") -> dict[str, float] | None:
        """The weights of the paper's prior by person id, from the attribute that the protocol names."""
        name = self.protocol.identification.prior
        if name is None:
            return None
        weights, everyones = {}, store.people.all_attributes()
        if not any(name in attributes for attributes in everyones.values()):
            store.db.warn(f"Nobody has the attribute {name!r} that the protocol's prior names, so all weigh the same.")
        for person_id, attributes in everyones.items():
            try:
                weights[person_id] = float(attributes.get(name, "1").replace(",", "."))
            except ValueError:
                weights[person_id] = math.nan
            if not 0 < weights[person_id] < math.inf:
                raise CuedIdError(
                    f"The attribute {name!r} is the protocol's prior, so it must be a positive number. "
                    f"{store.people.get(person_id).name}'s is {attributes[name]!r}."
                )
        return weights

    def _participant(
        self, store: "Store", purpose: Purpose, person_id: str | None, today: date
    ) -> tuple[Participant | None, tuple[int, ...]]:
        """Who plays, if that is known, and numbers that tell this session from every other of the study."""
        if person_id in (None, STRANGER) and purpose == Purpose.IDENTIFICATION:
            if not self.protocol.condition:
                return None, (store.sessions.count(),)
            return None, (sum(info.visit is None for info in store.sessions.all(purpose=purpose)),)
        if person_id is None:  # Someone who is about to be added.
            number, sessions = max((one.number for one in store.people.all()), default=0) + 1, []
        else:
            number = store.people.get(person_id).number
            sessions = [info for info in store.sessions.all(person_id) if info.identity == person_id]
        participant = Participant(self.protocol, number, sessions, today)
        return participant, (number, participant.visit, participant.n_played_today)

    def _under(self, condition: str | None, mode: PlayMode) -> dict[str, Any]:
        """The parts of a header that a condition decides. An enrolment for all conditions takes what they share."""
        conditions = [one for one in self.protocol.condition if condition in (None, one.name)]
        cue_set = self.cue_set
        if len({(one.mode, one.cues) for one in conditions}) == 1:
            mode, cue_set = conditions[0].mode or mode, self.cue_sets.get(conditions[0].name, cue_set)
        return {"protocol": self.protocol.under(condition), "mode": mode, "cue_set": cue_set}


def _start_on(day: date | None, source: SourceKind) -> datetime:
    if day is None:
        return datetime.now(UTC)
    if source != SourceKind.SIMULATED:
        raise CuedIdError("Only a simulated visit can be given a --date. A real one is dated as it happens.")
    return datetime.combine(day, datetime.now().time()).astimezone(UTC)


def _cues_of(header: Header, teach: bool) -> tuple[str, ...]:
    assert header.cue_set is not None
    cues, settings = cues_for_mode(header.cue_set, header.mode), header.protocol.enrolment
    if not cues:
        raise CuedIdError(f"The cue set has no upper-body cue, which {header.mode.posture} play needs.")
    if teach:
        return teaching_plan(cues, header.seed)
    if header.purpose == Purpose.ENROLMENT:
        return make_plan(cues, settings, header.seed)
    if header.protocol.records_full_sets and not header.claim:
        return make_plan(cues, EnrolmentSettings(order=settings.order), header.seed)
    return ()


def read_study(path: Path | None = None, folder: Path | None = None, method: str | None = None) -> Study:
    """The protocol at ``path``; without one, the protocol.toml in the store's ``folder``, or else the defaults.

    ``method`` comes from the command line, and is the only way in which code gets loaded.
    """
    if path is None and folder and (folder / PROTOCOL_FILE).exists():
        path = folder / PROTOCOL_FILE
    protocol = Protocol() if path is None else Protocol.from_toml(read_toml_text(path), str(path))
    if method is not None:
        protocol = protocol.with_method(method)
    beside = Path() if path is None else path.parent
    own_cues = {
        condition.name: read_cues(beside / condition.cues) for condition in protocol.condition if condition.cues
    }
    return Study(protocol, read_cues(beside / protocol.cues if protocol.cues else None), own_cues)


def save_protocol(protocol: Protocol, path: Path, beside: Path) -> None:
    """Write a new protocol file, which still finds the cue files that are relative to the folder ``beside``."""

    def moved(part: Any) -> Any:
        is_moved = part.cues and path.parent.resolve() != beside.resolve()
        return part.model_copy(update={"cues": str((beside / part.cues).resolve())}) if is_moved else part

    protocol = moved(protocol).model_copy(update={"condition": tuple(map(moved, protocol.condition))})
    with private_file(path) as draft:
        draft.write_text(protocol.to_toml() + "\n", encoding="utf-8")


def read_cues(path: Path | None = None) -> CueSet:
    path = path or STANDARD_CUES
    return CueSet.from_toml(read_toml_text(path), str(path))
