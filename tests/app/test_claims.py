"""Claims at a kiosk, where anyone can type any name, and the ways back in for a player who was not recognised."""

import pytest

from cuedid_game.app import admission
from cuedid_game.app.events import Events
from cuedid_game.game.directors import Identifying
from cuedid_game.game.protocol import CONSENT, PlayMode
from cuedid_game.recognition.verdict import Outcome, Verdict
from cuedid_game.skeleton import Limb, SourceKind
from cuedid_game.storage.store import Store
from cuedid_game.texts import language
from tests.venue import enrol_directly, played, visiting

ADA, BO, UNENROLLED = 1, 2, 9


@pytest.fixture
def home(tmp_path):
    enrol_directly(tmp_path, ["Ada", "Bo", "Cy"])
    return tmp_path


@pytest.fixture
def unrecognised(monkeypatch):
    """Every identification ends undecided, as after a change of set-up that the model cannot follow."""
    monkeypatch.setattr(Identifying, "verdict", Verdict(Outcome.UNDECIDED, None, 0.5))


def new_sessions(visitor):
    return [(info.n_responses, info.in_gallery, info.held) for info in visitor.store.sessions.all()[3:]]


def claim_a_taken_name(visitor, seed, how):
    visitor.room.enter(seed)
    visitor.press("Ready?", "Enrol")
    visitor.type("Ada")
    visitor.press("I know Ada", how)
    visitor.press("May I record you?", "I agree")


def test_an_impostor_who_starts_afresh_is_held_and_replaces_nobody_until_approved(home):
    with visiting(home) as visitor:
        claim_a_taken_name(visitor, UNENROLLED, "I've changed")
        visitor.until(lambda view: view.hud and view.hud.done == 3)
        assert new_sessions(visitor) == [(3, False, True)]
        visitor.page("Waiting for the operator")
        sessions = visitor.store.sessions
        assert [info.in_gallery for info in sessions.all()] == [True, True, True, False]
        sessions.approve(4)
        assert [info.in_gallery for info in sessions.all()] == [False, True, True, True]
        sessions.unapprove(4)
        assert [info.in_gallery for info in sessions.all()] == [True, True, True, False]


@pytest.mark.parametrize(("seed", "joins"), [(ADA, True), (BO, False)])
def test_a_claim_is_checked_even_if_the_window_is_closed_on_it(home, seed, joins):
    with visiting(home) as visitor:
        claim_a_taken_name(visitor, seed, "Add to me")
        visitor.until(lambda view: view.hud and view.hud.done == 6)
    assert new_sessions(visitor) == [(6, joins, not joins)]
    assert visitor.store.sessions.info(4).hold_reason == (None if joins else admission.CONTRADICTED)


def test_play_on_resumes_an_enrolment_and_nothing_is_shared_until_it_is_chosen(tmp_path):
    with visiting(tmp_path) as visitor:
        visitor.room.enter(ADA)
        visitor.press("Ready?", "Enrol")
        visitor.type("Ada")
        visitor.press("May I record you?", "I agree")
        visitor.until(lambda view: view.hud and view.hud.done == 4)
        visitor.stop()
        visitor.press("Stopped early", "Play on")
        visitor.page("Nice to meet you")
        people, (person,) = visitor.store.people, visitor.store.people.all()
        assert [(info.n_responses, info.in_gallery) for info in visitor.store.sessions.all()] == [(4, True), (11, True)]
        assert not (people.preferences(person.id).on_scoreboard or people.preferences(person.id).named_to_programs)
        visitor.press("Nice to meet you", "Show my name")
        visitor.page("Nice to meet you")
        assert people.preferences(person.id).on_scoreboard and not people.preferences(person.id).named_to_programs


def say_played_before(visitor, seed, name="Ada"):
    visitor.room.enter(seed)
    visitor.press("Ready?", "Play")
    visitor.press("I'm not sure", "I've played before")
    visitor.type(name)


def test_a_true_claim_teaches_a_few_asteroids_with_no_second_consent(home, unrecognised):
    with visiting(home) as visitor:
        say_played_before(visitor, ADA)
        visitor.greeted("Ada")
        assert new_sessions(visitor) == [(5, True, False)]
        assert len(visitor.store.people.consents(visitor.store.people.get("Ada").id)) == 1


@pytest.mark.parametrize(("answer", "kept"), [("I agree", [(5, False, True)]), ("No", [])])
def test_a_false_claim_is_held_only_with_consent(home, unrecognised, answer, kept):
    with visiting(home) as visitor:
        say_played_before(visitor, BO)
        visitor.press("I couldn't tell", "Ask the operator")
        visitor.press("May I record you?", answer)
        visitor.page("Waiting for the operator" if kept else "I'm not sure")
        assert new_sessions(visitor) == kept


def test_a_name_that_nobody_has_leads_back_to_the_choices(home, unrecognised):
    with visiting(home) as visitor:
        say_played_before(visitor, ADA, "Di")
        visitor.press("I haven't seen Di", "OK")
        visitor.page("I'm not sure")


def test_the_mouses_guess_can_be_accepted_and_teaches_nothing(tmp_path):
    enrol_directly(tmp_path, ["Ada"], SourceKind.POINTER)
    with visiting(tmp_path) as visitor:
        visitor.room.kind = SourceKind.POINTER
        visitor.room.enter(UNENROLLED)
        visitor.press("Ready?", "Play")
        visitor.press("My guess: Ada", "Yes, I'm Ada")
        visitor.greeted("Ada")
        assert visitor.store.sessions.count() == 1


def test_someone_who_enrolled_one_armed_and_slow_gets_that_round_and_their_language(home):
    mode = PlayMode(arms="left", slow=True)
    with visiting(home) as visitor:
        visitor.room.enter(4)
        visitor.page("Ready?")
        visitor.station.choose_mode(mode)
        visitor.press("Ready?", "Enrol")
        visitor.type("Di")
        visitor.press("May I record you?", "I agree")
        visitor.press("Nice to meet you", "Done")
        visitor.store.people.set_preferences(visitor.store.people.get("Di").id, language="de")
        visitor.room.player = None
        visitor.page("CuedId")
        assert visitor.station.mode == PlayMode()

        visitor.room.enter(4, day=2, limb=Limb.LEFT_ARM)
        visitor.press("Ready?", "Play")
        visitor.until(lambda view: view.arcade and not view.page, seconds=90)
        assert (visitor.station.mode, language()) == (mode, "de")
    assert language() == "en"


def test_someone_who_enrolled_seated_is_found_in_their_own_mode(home):
    store, seated = Store(home), played(4, mode=PlayMode(posture="seated"))
    store.recordings.save(seated, store.people.add("Di", admission.consent_now(CONSENT)).id)
    with visiting(home) as visitor:
        visitor.room.enter(4, day=2)
        visitor.press("Ready?", "Play")
        visitor.greeted("Di")
        assert visitor.station.mode == seated.header.mode


class Collected(list):
    send = list.append

    def close(self):
        pass


def test_a_turn_is_reported_from_arrival_to_departure(home):
    events = Collected()
    with visiting(home, events=Events([events])) as visitor:
        visitor.room.enter(BO)
        visitor.press("Ready?", "Play")
        visitor.greeted("Bo")
        visitor.stop()
        visitor.results()
        visitor.room.player = None
        visitor.page("CuedId")
    expected = [("arrival", None), ("verdict", "Bo"), ("score", "Bo"), ("departure", "Bo")]
    assert [(event["event"], event["person"]) for event in events] == expected


def test_someone_who_takes_over_an_enrolment_does_not_get_into_it(home):
    with visiting(home) as visitor:
        claim_a_taken_name(visitor, ADA, "Add to me")
        visitor.until(lambda view: view.hud and view.hud.done == 11)
        visitor.room.enter(BO)
        visitor.press("Is this still Ada?", "Yes")
        visitor.page("Waiting for the operator")
        assert visitor.store.sessions.info(4).hold_reason == admission.MIXED
