from functools import partial

import numpy as np
import pytest

from cuedid_game.app.flows.enrol import Joining
from cuedid_game.app.flows.visit import enrol_once, identify_once
from cuedid_game.app.models import Models
from cuedid_game.app.view import Guide, Mood
from cuedid_game.game.protocol import IdentificationSettings
from cuedid_game.game.records import Purpose
from cuedid_game.recognition.verdict import STRANGER
from cuedid_game.skeleton import SourceKind
from cuedid_game.sources.source import SourceError
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.store import Store
from tests.figures import body, standing
from tests.venue import Room, enrol_directly, visiting

UNENROLLED = 9


@pytest.fixture
def home(tmp_path):
    enrol_directly(tmp_path, ["Ada", "Bo", "Cy"])
    return tmp_path


def identifications(store):
    return store.sessions.all(purpose=Purpose.IDENTIFICATION)


def begin_enrolling(visitor, name="Zoë"):
    visitor.room.enter(1)
    visitor.press("Ready?", "Enrol")
    visitor.type(name)
    visitor.press("May I record you?", "I agree, as")
    visitor.until(lambda view: view.hud and view.hud.title != "Practice" and view.hud.done == 3 and view.flight)


def test_a_new_player_consents_practises_enrols_and_is_known_next_time(tmp_path):
    with visiting(tmp_path) as visitor:
        assert visitor.page("CuedId").mood == Mood.ATTRACT
        visitor.room.bystanders = (body(standing(x=1.3, z=4.2), tracking_id=5),)
        begin_enrolling(visitor)
        visitor.page("Nice to meet you, Zoë")
        (person,), (info,) = visitor.store.people.all(), visitor.store.sessions.all()
        assert visitor.store.people.consents(person.id)[0].guardian
        assert (info.n_responses, info.finished) == (15, True)
        assert 5 not in visitor.store.recordings.load(info.id).track.tracking_ids

        visitor.room.enter(1, day=2)
        visitor.press("Ready?", "Play")
        visitor.greeted("Zoë")


def test_without_consent_nothing_is_stored(tmp_path):
    with visiting(tmp_path) as visitor:
        visitor.room.enter(1)
        visitor.press("Ready?", "Enrol")
        visitor.type("   ")
        assert "at least one letter" in visitor.page("What's your name").text
        visitor.type("Zoë")
        visitor.press("May I record you?", "No")
        visitor.page("Ready?")
    assert list(tmp_path.iterdir()) == []


def test_a_swap_during_enrolment_asks_and_stores_nothing_of_the_newcomer(tmp_path):
    with visiting(tmp_path) as visitor:
        begin_enrolling(visitor)
        visitor.room.enter(2)
        visitor.press("Is this still Zoë?", "No")
        visitor.page("Stopped early")
        session = visitor.store.recordings.load(1)
        assert session.trials[-1].result == "void"
        assert len(np.unique(session.track.tracking_ids[session.track.tracking_ids > 0])) == 1

        visitor.room.enter(1, day=2)
        visitor.press("Ready?", "Enrol")
        visitor.type("ZOË")
        visitor.press("I know Zoë already", "Add to me")
        visitor.press("May I record you?", "I agree")
        visitor.page("Nice to meet you")
        assert [info.n_responses for info in visitor.store.sessions.all()] == [3, 12]
        assert len(visitor.store.people.all()) == 1


def test_the_same_player_goes_on_after_being_lost(tmp_path):
    with visiting(tmp_path) as visitor:
        begin_enrolling(visitor)
        visitor.room.player = None
        visitor.until(lambda view: view.notice and view.notice.guide == Guide.STAND_HERE)
        visitor.room.enter(1, day=2)
        visitor.press("Is this still Zoë?", "Yes")
        visitor.page("Nice to meet you")
        assert [info.n_responses for info in visitor.store.sessions.all()] == [15]


def test_starting_afresh_sets_earlier_visits_aside_once_it_is_complete(home):
    with visiting(home) as visitor:
        visitor.room.enter(1)
        visitor.press("Ready?", "Enrol")
        visitor.type("ada")
        visitor.press("I know Ada", "I've changed")
        visitor.press("May I record you?", "I agree")
        visitor.until(lambda view: view.hud and view.hud.done == 9)
        visitor.stop()
        visitor.press("Stopped early", "Done")
        assert all(info.in_gallery for info in visitor.store.sessions.all())

        visitor.press("Ready?", "Enrol")
        visitor.type("ada")
        visitor.press("I know Ada", "Add to me")
        visitor.press("May I record you?", "I agree")
        visitor.page("Nice to meet you")
        assert [info.in_gallery for info in visitor.store.sessions.all()] == [False, True, True, True, True]


def test_only_a_confirmation_joins_the_gallery(home):
    with visiting(home) as visitor:
        visitor.room.enter(2)
        visitor.press("Ready?", "Play")
        visitor.greeted("Bo")
        page = visitor.short_round()
        assert identifications(visitor.store) == []
        visitor.press(page.title, "That's me")
        visitor.until(lambda view: view.page)
        assert [info.in_gallery for info in identifications(visitor.store)] == [True]


def test_a_confirmation_can_be_undone_after_the_round(home):
    with visiting(home, identifying()) as visitor:
        visitor.room.enter(2)
        visitor.press("Hello, Bo", "That's me")
        page = visitor.short_round()
        assert [info.in_gallery for info in identifications(visitor.store)] == [True]
        visitor.press(page.title, "I'm not Bo")
        visitor.page("Sorry about that")
        assert identifications(visitor.store) == []


def test_what_a_player_chose_is_taken_back_from_the_person_whom_they_were_taken_for(home):
    with visiting(home) as visitor:
        people = visitor.store.people
        bo = people.get("Bo").id
        before = people.preferences(bo)
        visitor.room.enter(2)
        visitor.page("Ready?")
        visitor.station.choose_language("en")
        visitor.press("Ready?", "Play")
        visitor.greeted("Bo")
        assert people.preferences(bo).language == "en"
        visitor.act(visitor.view.back)
        visitor.press("Paused", "I'm not Bo")
        visitor.page("Sorry about that")
        assert people.preferences(bo) == before


def identifying(truth=None):
    return partial(identify_once, spec="kinect", truth=truth)


@pytest.mark.parametrize(("truth", "kept"), [(None, 0), ("Ada", 1)])
def test_not_me_takes_the_session_out_of_the_store_unless_its_player_is_known(home, truth, kept):
    with visiting(home, identifying(truth)) as visitor:
        visitor.room.enter(2)
        visitor.page("Hello, Bo")
        assert [info.in_gallery for info in identifications(visitor.store)] == [False]
        visitor.press("Hello, Bo", "Not me")
        visitor.until(lambda view: visitor.station.done or (view.page and view.page.title.startswith("Sorry")))
        assert len(identifications(visitor.store)) == kept


def test_a_known_stranger_cannot_claim_the_name_they_were_given(home):
    with visiting(home, identifying(STRANGER)) as visitor:
        visitor.room.enter(2)
        visitor.press("Hello, Bo", "That's me")
        visitor.until(lambda view: visitor.station.done)
        assert identifications(visitor.store) == []


def test_someone_at_the_side_is_not_enrolled_in_the_players_place(home):
    flow = partial(enrol_once, spec="kinect", name="Ada", consent_by="self", joining=Joining.ADD)
    with visiting(home, flow) as visitor:
        visitor.room.bystanders = (body(standing(x=1.1, z=2.8), tracking_id=5),)
        visitor.until(lambda view: view.hud and visitor.now_s > 2)
        visitor.room.enter(1)
        visitor.press("Is this still Ada?", "Yes")
        visitor.page("Nice to meet you")
        (info,) = visitor.store.sessions.all()[3:]
        assert info.n_responses == 15
        assert 5 not in visitor.store.recordings.load(info.id).track.tracking_ids


def test_being_erased_during_a_visit_does_not_stop_the_kiosk(home):
    with visiting(home) as visitor:
        visitor.room.enter(1)
        visitor.press("Ready?", "Play")
        visitor.greeted("Ada")
        page = visitor.short_round()
        forget(Store(home), visitor.store.people.get("Ada").id)
        visitor.press(page.title, "That's me")
        visitor.press(page.title, "Done")
        visitor.page("Ready?")
        assert identifications(visitor.store) == []


def test_a_stranger_and_a_guest_leave_nothing_behind(home):
    Models(Store(home), IdentificationSettings()).get(SourceKind.KINECT)  # stores the features of those enrolled
    before = (home / "cuedid.sqlite").read_bytes()
    with visiting(home) as visitor:
        visitor.room.enter(UNENROLLED)
        visitor.press("Ready?", "Play")
        visitor.press("I", "Guest game")
        visitor.short_round()
    assert (home / "cuedid.sqlite").read_bytes() == before


@pytest.mark.parametrize(("answer", "kept"), [("I agree", [STRANGER]), ("No", [])])
def test_a_study_keeps_a_stranger_only_with_their_consent(home, answer, kept):
    with visiting(home, keep_unattributed=True) as visitor:
        visitor.room.enter(UNENROLLED)
        visitor.press("Ready?", "Play")
        visitor.press("May I record you?", answer)
        visitor.page("I")
        visitor.operate("It was a stranger")
        visitor.page("I")
        assert [info.truth for info in identifications(visitor.store)] == kept


def test_a_swap_during_identification_starts_afresh(home):
    with visiting(home, identifying()) as visitor:
        visitor.room.enter(1)
        visitor.until(lambda view: view.flight)
        visitor.room.enter(3)
        visitor.page("Starting afresh")
        visitor.page("Hello, Cy")
        (info,) = identifications(visitor.store)
        assert len(set(visitor.store.recordings.load(info.id).track.tracking_ids.tolist())) == 1


def test_at_a_kiosk_a_newcomer_is_not_identified_before_they_ask(home):
    with visiting(home) as visitor:
        visitor.room.enter(1)
        visitor.press("Ready?", "Play")
        visitor.until(lambda view: view.flight)
        visitor.room.enter(3)
        assert visitor.until(lambda view: view.page and view.page.choices).page.title == "Ready?"


def test_left_alone_it_forgets_the_player_and_their_mode(home):
    with visiting(home) as visitor:
        visitor.room.enter(1)
        visitor.press("Ready?", "Play mode")
        visitor.press("Play your way", "Slow")
        visitor.press("Play your way", "Done")
        visitor.press("Ready?", "Play")
        assert visitor.until(lambda view: view.last_trial).panel.posterior
        assert visitor.view.banner == "Kinect · slow"
        visitor.room.player = None
        visitor.page("CuedId")
        assert (visitor.view.panel.posterior, visitor.view.last_trial, visitor.view.banner) == ((), None, "Kinect")


def test_someone_forgotten_by_another_process_is_not_named_again(home):
    with visiting(home) as visitor:
        visitor.room.enter(1)
        visitor.page("Ready?")
        with Store(home) as other:
            forget(other, other.people.get("Ada").id)
        visitor.press("Ready?", "Play")
        visitor.page("I")
        assert {name for name, _ in visitor.view.panel.posterior} == {"Bo", "Cy", "A stranger"}


def test_galleries_of_other_kinds_of_source_are_not_used(tmp_path):
    enrol_directly(tmp_path, ["Ada"], SourceKind.SIMULATED)
    with visiting(tmp_path) as visitor:
        visitor.room.enter(1)
        assert "Play" not in [choice.label for choice in visitor.page("Ready?").choices]


def test_a_source_that_fails_is_opened_again(home):
    with visiting(home) as visitor:
        visitor.page("CuedId")
        visitor.room.fault = SourceError("The camera stopped.")
        assert visitor.page("The sensor stopped").text == "The camera stopped."
        visitor.room.enter(1)
        visitor.page("Ready?")


def test_with_no_sensor_others_are_offered_and_the_choice_is_remembered(tmp_path):
    opened = []

    def opener(spec):
        opened.append(spec)
        if spec == "kinect":
            raise SourceError("Install the SDK.")
        room = Room()
        room.live = True
        return room

    Store(tmp_path).set_setting("source", "kinect")
    with visiting(tmp_path, opener=opener) as visitor:
        assert visitor.page("How would you like to play?").text == "Install the SDK."
        visitor.press("How would", "Webcam")
        visitor.page("CuedId")
    with visiting(tmp_path, opener=opener) as visitor:
        visitor.page("CuedId")
    assert opened == ["kinect", "webcam", "webcam"]


def test_a_mouse_player_gets_a_guess_in_place_of_a_verdict(tmp_path):
    enrol_directly(tmp_path, ["Ada"], SourceKind.POINTER)
    with visiting(tmp_path) as visitor:
        visitor.room.kind = SourceKind.POINTER
        visitor.room.enter(UNENROLLED)
        visitor.press("Ready?", "Play")
        assert "That's me" not in [choice.label for choice in visitor.page("My guess: Ada").choices]
