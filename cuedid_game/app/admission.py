"""The one way into a gallery: find the person, have their consent, and check their claim to the name.

    The recording                                   Under an operator's name    Under anyone else's
    is of someone new                               joins                       joins
    passes as that person                           joins                       joins
    is undecided, or nothing can be compared        joins                       is held
    contradicts the name                            is held                     is held
    changes hands between two people                is held                     is held

A held visit changes nothing until an operator approves it. Nothing here needs a window or a loop, and everything may
wait for the disk.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from cuedid_game.app.models import Models
from cuedid_game.app.recordings import judge
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import BUILT_IN_CONSENTS, CONSENT, IdentificationSettings
from cuedid_game.game.records import Purpose, Session
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.storage.people import SHORT_ID, Consent, Person, clean_name
from cuedid_game.storage.recordings import Copies
from cuedid_game.storage.sessions import Hold
from cuedid_game.storage.store import Store
from cuedid_game.texts import N_, _

UNCHECKED = N_("it has not been checked yet")
NOTHING_TO_COMPARE = N_("there is nothing to compare it with")
UNDECIDED = N_("the check could not tell")
CONTRADICTED = N_("it does not move like them")
MIXED = N_("someone else seems to have taken over the game")
_OBJECTIONS = {Outcome.STRANGER: CONTRADICTED, Outcome.UNDECIDED: UNDECIDED}


def consent_wording(wording: str) -> str:
    """What to show, and to store as agreed. A study's own wording is never translated."""
    return _(wording) if wording == CONSENT else wording


def consent_now(wording: str, guardian: bool = False) -> Consent:
    return Consent(wording, datetime.now(UTC), guardian)


def checking_settings(models: Models) -> IdentificationSettings:
    """What claims are checked with. A study may make that stricter, but never looser or blind to strangers."""
    usual = IdentificationSettings()
    rate = min(usual.false_accept_rate, models.settings.false_accept_rate)
    return usual.model_copy(update={"false_accept_rate": rate})


@dataclass(frozen=True)
class Check:
    """Why each session that may not join is held, by its id, and someone else whom the player would be taken for."""

    objections: dict[str, str] = field(default_factory=dict)
    lookalike: Person | None = None


@dataclass(frozen=True)
class Admitted:
    """What came of a visit. Of its ``sessions``, those not ``added`` were there already, and some may be ``held``."""

    person: Person
    sessions: list[str]
    added: list[str]
    held: dict[str, str]
    lookalike: Person | None

    @property
    def warnings(self) -> list[str]:
        """What to tell the operator."""
        name, other, warnings = self.person.name, self.lookalike, []
        for reason in dict.fromkeys(self.held.values()):
            ids = " ".join(session[:SHORT_ID] for session, why in self.held.items() if why == reason)
            warnings.append(
                f"This visit is held and was not added to {name}, because {reason}. "
                f"If it really is {name}, use: cuedid sessions approve {ids}"
            )
        if other and self.sessions:
            warnings.append(
                f"{'This visit' if self.held else name} moves like {other.name}. If it is {other.name}, "
                f"use: cuedid sessions relabel {self.sessions[0][:SHORT_ID]} {other.id[:SHORT_ID]}"
            )
        return warnings


class Admission:
    """One person's way in, under a ``name`` or an id.

    Parameters
    ----------
    wording : str
        What they must have agreed to.
    new : bool
        They are someone new, even if the name is taken.
    refresh : bool
        A whole enrolment is to replace their earlier visits.
    vouched : bool
        The name is an operator's word.
    copies : Copies, optional
        To share between many admissions, so that each stored session is read once.

    Attributes
    ----------
    person : Person or None
        None until someone new is stored.
    is_newcomer : bool
        This admission made the person, so there is no claim to check.
    """

    def __init__(
        self,
        store: Store,
        models: Models,
        wording: str,
        name: str,
        *,
        new: bool = False,
        refresh: bool = False,
        vouched: bool = False,
        copies: Copies | None = None,
    ) -> None:
        self._store, self._models, self._copies = store, models, copies or Copies(store)
        self._is_namesake, self._vouched = new, vouched
        self._consent: Consent | None = None
        self._has_begun_afresh = False
        self.wording, self.refresh = wording, refresh
        self.person = None if new else store.people.find(name)
        self.name = self.person.name if self.person else clean_name(name)
        self.is_newcomer = self.person is None
        # Anyone can type a name, so an earlier consent under that name counts only on an operator's word.
        self.needs_consent = not (self.person and vouched and _has_consented(store, self.person, wording))

    def agree(self, guardian: bool = False) -> None:
        """Note that they have consented just now."""
        self._consent, self.needs_consent = consent_now(self.wording, guardian), False

    def open(self) -> tuple[Person, Hold | None]:
        """Store the person if they are new. Gives them, and the hold for a session that is stored as it is played."""
        if self.needs_consent:
            raise CuedIdError(f"{self.name} has not agreed to this, so nothing was stored.")
        if self.person is None:
            assert self._consent is not None
            if self._is_namesake:
                self.person = self._store.people.add(self.name, self._consent)
            else:  # another process may have been quicker, and then this is a claim after all
                self.person, self.is_newcomer = self._store.people.find_or_add(self.name, self._consent)
        return self.person, None if self.is_newcomer else Hold(UNCHECKED, self._consent)

    def check(self, sessions: Sequence[Session], vouched: bool | None = None) -> Check:
        """Compare one player's sessions with the gallery. This changes nothing."""
        model, person = self._model(*sessions), self.person
        named = judge(model, sessions).person if model else None
        lookalike = self._store.people.get(named) if named and named != (person and person.id) else None
        findings = {} if person is None or self.is_newcomer else self._findings(model, person, sessions)
        findings |= {session.header.id: MIXED for session in sessions if self._is_mixed(session, model)}
        excused = {UNDECIDED, NOTHING_TO_COMPARE} if (self._vouched if vouched is None else vouched) else set()
        return Check({session: why for session, why in findings.items() if why not in excused}, lookalike)

    def admit(self, sessions: Sequence[Session], check: Check | None = None) -> Admitted:
        """Store whole sessions, all or none. One that is there already is not added again, as it would count twice."""
        check, was_newcomer = check or self.check(sessions), self.is_newcomer
        store, ids, added, held = self._store, [], [], {}
        with self.committing() as (person, hold):
            if was_newcomer and not self.is_newcomer:
                check = self.check(sessions)
            for session in sessions:
                copy = self._copies.find(session, person.id) if self._may_be_a_copy(session) else None
                ids.append(copy.id if copy else session.header.id)
                if copy and copy.person and not copy.held:
                    continue
                if copy is None:
                    store.recordings.save(session, person.id, hold)
                    added.append(session.header.id)
                elif copy.person is None:
                    store.sessions.relabel(copy.id, person.id)
                if reason := self._release_or_hold(ids[-1], check.objections.get(session.header.id)):
                    held[ids[-1]] = reason
        return Admitted(person, ids, added, held, check.lookalike)

    def settle(self, session: Session) -> Admitted:
        """Check a session that is in the store already, and let it join or keep it held."""
        assert self.person is not None
        check, session_id = self.check([session]), session.header.id
        with self._store.db.writing():
            reason = self._release_or_hold(session_id, check.objections.get(session_id), _is_whole(session))
            if not reason and session.header.purpose == Purpose.ENROLMENT:
                self._follow_refresh(self.person, session)
        return Admitted(self.person, [session_id], [], {session_id: reason} if reason else {}, check.lookalike)

    def top_up(self, session: Session, *evidence: Session) -> Verdict:
        """Learn from a few responses if, with any other ``evidence``, they pass as the person.

        No new consent is needed then, since they are the one who gave it.
        """
        assert self.person is not None
        verdict = judge(self._model(session), [session, *evidence], self.person.id)
        if verdict.outcome == Outcome.KNOWN:
            self.needs_consent = False
            self.admit([replace(session, verdict=verdict)], Check())
        return verdict

    def hold(self, session: Session, verdict: Verdict) -> Admitted:
        """Store a session whose claim got this ``verdict`` and did not pass, for the operator."""
        return self.admit([session], Check({session.header.id: _OBJECTIONS[verdict.outcome]}))

    @contextmanager
    def committing(self) -> Iterator[tuple[Person, Hold | None]]:
        """One commit that has the person in it. If it fails, someone new is still to be added."""
        before = self.person, self.is_newcomer
        try:
            with self._store.db.writing():
                yield self.open()
        except Exception:
            self.person, self.is_newcomer = before
            raise

    def _model(self, *sessions: Session) -> Any:
        """What to check sessions with. It has never seen them."""
        header = sessions[0].header
        without = [session.header.id for session in sessions if self._is_in_gallery(session.header.id)]
        is_walk = header.purpose == Purpose.WALK
        return self._models.get(header.source, is_walk, without, settings=checking_settings(self._models))

    def _findings(self, model: Any, person: Person, sessions: Sequence[Session]) -> dict[str, str]:
        """What speaks against each session. One that cannot tell alone goes with the rest of its visit."""
        ids = [session.header.id for session in sessions]
        if model is None or person.id not in model.classes_:
            return {} if self._is_bare_name(person, ids) else dict.fromkeys(ids, NOTHING_TO_COMPARE)
        together = judge(model, sessions, person.id).outcome
        alone = [judge(model, [one], person.id).outcome for one in sessions] if len(sessions) > 1 else [together]
        outcomes = [together if outcome == Outcome.UNDECIDED else outcome for outcome in alone]
        return {one: _OBJECTIONS[outcome] for one, outcome in zip(ids, outcomes, strict=True) if outcome in _OBJECTIONS}

    def _is_mixed(self, session: Session, model: Any) -> bool:
        """Whether someone else took over an enrolment, after saying that they were still the same player.

        Each body is compared with the person or, if they are new here, with the body that played most.
        """
        parts = sorted(_by_body(session), key=lambda part: -len(part.trials))
        if session.header.purpose != Purpose.ENROLMENT or len(parts) < 2 or self.person is None:
            return False
        if model is None or self.person.id not in model.classes_:
            most, *parts = parts
            clips, cues = [most.response(trial) for trial in most.trials], [trial.key for trial in most.trials]
            model = checking_settings(self._models).recognizer().fit(clips, [self.person.id] * len(clips), cues)
        return any(judge(model, [part], self.person.id).outcome == Outcome.STRANGER for part in parts)

    def _is_bare_name(self, person: Person, ids: Sequence[str]) -> bool:
        """Whether nothing was ever recorded under the name, so that there is nobody to pass oneself off as."""
        others = (info for info in self._store.sessions.all(person.id) if info.id not in ids)
        return not any(info.n_responses or info.purpose == Purpose.WALK for info in others)

    def _is_in_gallery(self, session_id: str) -> bool:
        return self._store.sessions.has(session_id) and self._store.sessions.info(session_id).in_gallery

    def _may_be_a_copy(self, session: Session) -> bool:
        return session.header.purpose != Purpose.IDENTIFICATION

    def _release_or_hold(self, session_id: str, reason: str | None, is_whole: bool = False) -> str | None:
        if reason:
            self._store.sessions.hold(session_id, Hold(reason, self._consent, self.refresh and is_whole))
            return reason
        info = self._store.sessions.info(session_id)
        if info.held:
            self._store.sessions.approve(session_id)
        if self._consent and info.person:
            self._store.people.record_consent(info.person, self._consent)
        return None

    def _follow_refresh(self, person: Person, session: Session) -> None:
        """Note where a fresh start begins, since it may take several sessions, and finish it with the last."""
        store, kind = self._store, session.header.source
        setting = f"refreshing {kind} {person.id}"
        if self.refresh and not self._has_begun_afresh:
            store.set_setting(setting, session.header.id)
            self._has_begun_afresh = True
        if (first := store.setting(setting)) and _is_whole(session):
            if store.sessions.has(first):
                store.sessions.retire_visits(person.id, kind, first)
            store.set_setting(setting, "")


def review(store: Store, models: Models, session_id: str) -> Admitted:
    """Check a held session whose name is an operator's word. It joins unless it contradicts that name."""
    person_id = store.sessions.info(session_id).person
    assert person_id is not None
    return Admission(store, models, "", person_id, vouched=True).settle(store.recordings.load(session_id))


def _by_body(session: Session) -> list[Session]:
    """The session once for each tracking id in it, with only that body's responses."""
    track, trials = session.track, defaultdict(list)
    for trial in session.trials:
        if trial.usable and trial.flight:
            trials[track.tracking_ids[track.times.searchsorted(trial.end_s)]].append(trial)
    return [replace(session, trials=tuple(own)) for own in trials.values()]


def _has_consented(store: Store, person: Person, wording: str) -> bool:
    """Whether they agreed to these words. The game's own words count in each of their editions."""
    editions = BUILT_IN_CONSENTS if wording in BUILT_IN_CONSENTS else [wording]
    return any(store.people.has_consented(person.id, edition) for edition in editions)


def _is_whole(session: Session) -> bool:
    """Whether an enrolment was played to its end, and most of its cues were hit."""
    return session.finished and 2 * sum(trial.usable for trial in session.trials) > len(session.header.plan)
