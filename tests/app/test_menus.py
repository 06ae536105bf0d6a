"""The kiosk's menus: stepping up, going back, the operator's pages and a player's own data."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from cuedid_game.app.pin import Pin
from cuedid_game.app.view import Guide
from cuedid_game.game.protocol import CONSENT
from cuedid_game.skeleton import Joint, SourceKind
from cuedid_game.sources.source import SourceError
from cuedid_game.storage.people import Consent
from cuedid_game.storage.sessions import Hold
from cuedid_game.storage.store import Store
from cuedid_game.texts import language
from tests.figures import body, standing
from tests.venue import enrol_directly, speaking, visiting

PIN = "2468"


@pytest.fixture
def home(tmp_path):
    enrol_directly(tmp_path, ["Ada", "Bo", "Cy"])
    return tmp_path


def labels(page):
    return [choice.label for choice in page.choices]


def enter(visitor, title, text):
    page = visitor.page(title)
    visitor.act(lambda: page.on_name(text))


def escape(visitor, title):
    visitor.page(title)
    visitor.act(visitor.view.back)


def open_more(visitor, label):
    visitor.press("CuedId", "Start")
    visitor.press("Ready?", "More")
    visitor.press("More", label)


def sign_in(visitor):
    Pin(visitor.store).set(PIN)
    open_more(visitor, "Operator")
    enter(visitor, "Operator", PIN)
    visitor.until(lambda view: view.page and "People" in labels(view.page))


def test_the_attract_screen_shows_play_and_whoever_steps_up_plays_with_no_button(home):
    with visiting(home) as visitor:
        assert visitor.until(lambda view: view.arcade and view.arcade.asteroids).page.title == "CuedId"
        visitor.room.enter(2)
        visitor.greeted("Bo")


def test_reaching_for_the_menu_stops_the_countdown_and_an_idle_player_frees_the_kiosk(home):
    with visiting(home) as visitor:
        visitor.room.enter(1)
        visitor.until(lambda view: view.page and view.page.choices[0].countdown > 0.5)
        visitor.act(visitor.view.stir)
        began_s = visitor.now_s
        assert visitor.until(lambda view: view.notice).notice.text.startswith("Still there?")
        assert visitor.until(lambda view: not view.page or view.page.title != "Ready?").page.title == "CuedId"
        assert 30 < visitor.now_s - began_s < 60


def test_a_player_who_stays_gets_the_menu_back_by_raising_a_hand(tmp_path):
    with visiting(tmp_path) as visitor:
        joints = standing()
        visitor.room.bystanders = (body(joints.copy()),)
        escape(visitor, "Ready?")
        assert visitor.page("CuedId").steps[0].guide == Guide.CHOOSE
        joints[Joint.HAND_LEFT, 1] = joints[Joint.HEAD, 1]
        visitor.room.bystanders = (body(joints),)
        assert not visitor.page("Ready?").choices[0].countdown


@pytest.mark.parametrize(("label", "title"), [("Help", "How to"), ("Play mode", "Play your"), ("More", "More")])
def test_escape_always_goes_back_and_never_closes_the_kiosk(tmp_path, label, title):
    with visiting(tmp_path) as visitor:
        visitor.press("CuedId", "Start")
        visitor.press("Ready?", label)
        for page in (title, "Ready?", "CuedId", "Quit the game?", "CuedId"):
            escape(visitor, page)
        yes = visitor.page("Quit the game?").choices[-1]
        assert not yes.by_hand and not visitor.station.done
        visitor.act(yes.act)
        assert visitor.station.done


def test_a_language_lasts_as_long_as_its_player_and_the_consent_is_stored_as_shown(tmp_path):
    with visiting(tmp_path) as visitor:
        visitor.room.enter(1)
        visitor.press("Ready?", "English")
        visitor.press("Language", "Deutsch")
        assert "Maschine" in visitor.page("Sprache").text
        visitor.press("Sprache", "Fertig")
        visitor.press("Bereit?", "Anmelden")
        enter(visitor, "Wie heißt du?", "Zoë")
        shown = visitor.page("Darf ich").text
        visitor.press("Darf ich", "Ich stimme zu")
        visitor.until(lambda view: view.hud and view.hud.done == 2)
        assert visitor.store.people.consents(visitor.store.people.get("Zoë").id)[0].wording == shown != CONSENT
        visitor.room.player = None
        visitor.page("CuedId")
        assert language() == "en"


def test_the_first_pin_needs_a_keyboard_and_must_be_typed_twice(home):
    with visiting(home) as visitor:
        open_more(visitor, "Replay")
        assert not visitor.page("New PIN").by_mouse
        enter(visitor, "New PIN", "12")
        enter(visitor, "New PIN", PIN)
        enter(visitor, "The PIN once more", "1111")
        assert "did not match" in visitor.page("New PIN").text and not Pin(visitor.store).is_set()
        enter(visitor, "New PIN", PIN)
        enter(visitor, "The PIN once more", PIN)
        visitor.press("Replay", "Bo")
        assert visitor.until(lambda view: view.transport).panel.locked is False
        visitor.act(visitor.view.back)
        escape(visitor, "Replay")
        visitor.page("Ready?")
        assert visitor.view.panel.locked


@pytest.mark.parametrize(("label", "title"), [("Operator", "Operator"), ("Replay", "Operator"), ("Quit", "Quit")])
def test_wrong_pins_open_nothing_and_then_bar_the_right_one(tmp_path, label, title):
    Pin(Store(tmp_path)).set(PIN)
    with visiting(tmp_path) as visitor:
        open_more(visitor, label)
        for _ in range(5):
            enter(visitor, title, "0000")
        visitor.press("Too many wrong tries", "Back")
        visitor.press("Ready?", "More")
        visitor.press("More", label)
        assert visitor.page("Too many").on_name is None


def test_the_operators_pages_outlast_passers_by_and_lock_when_left_alone(home):
    with visiting(home) as visitor:
        sign_in(visitor)
        visitor.room.enter(1)
        visitor.press("Operator", "Counts")
        assert dict(visitor.page("Counts").facts)["People enrolled"] == "3"
        visitor.room.player, began_s = None, visitor.now_s
        assert visitor.until(lambda view: view.page and view.page.title != "Counts").page.title == "CuedId"
        assert 30 < visitor.now_s - began_s < 60


def test_the_operator_finds_renames_and_erases_one_of_many_people(tmp_path):
    store = Store(tmp_path)
    for n in range(20):
        store.people.add(f"P{n:02}", Consent(CONSENT, datetime.now(UTC)))
    with visiting(tmp_path) as visitor:
        sign_in(visitor)
        visitor.press("Operator", "People")
        visitor.press("People", "Previous")
        visitor.press("People", "P19")
        visitor.press("P19", "Rename")
        enter(visitor, "New name", "Zoë")
        escape(visitor, "Zoë")
        visitor.press("People", "Find")
        enter(visitor, "Find", "p07")
        visitor.press("People", "P07")
        visitor.press("P07", "Erase")
        escape(visitor, "Erase P07?")
        assert store.people.find("P07")
        visitor.press("P07", "Erase")
        visitor.press("Erase P07?", "Yes")
        visitor.page("Erased")
    assert (bool(store.people.find("Zoë")), store.people.find("P07"), len(store.people.all())) == (True, None, 19)


def test_a_held_visit_is_approved_and_that_is_undone(home):
    store = Store(home)
    store.sessions.hold(2, Hold("it could not be checked"))
    with visiting(home) as visitor:
        sign_in(visitor)
        visitor.press("Operator", "Held visits: 1")
        visitor.press("Held visits", "Bo")
        visitor.press("Was this Bo?", "Approve")
        visitor.press("Held visits", "Bo")
        assert store.sessions.info(2).in_gallery
        visitor.press("Approved as Bo", "Undo")
        visitor.page("Held visits")
        assert not store.sessions.info(2).in_gallery


def test_the_volume_is_kept_and_an_expiry_asks_before_it_erases(home):
    store = Store(home)
    ada = store.people.get("Ada")
    store.people.adopt(replace(ada, id="0" * 32, name="Old", added=ada.added - timedelta(40)))
    with visiting(home) as visitor:
        sign_in(visitor)
        visitor.press("Operator", "Volume")
        visitor.press("Volume", "25")
        escape(visitor, "Volume")
        visitor.press("Operator", "Expiry")
        visitor.press("Expiry", "30 days")
        visitor.press("Erase these now?", "No")
        assert store.people.find("Old") and store.expiry_days() is None
        visitor.press("Expiry", "30 days")
        visitor.press("Erase these now?", "Yes")
        visitor.page("Expiry")
        assert (list(store.people.names().values()), store.expiry_days()) == (["Ada", "Bo", "Cy"], 30)
    with visiting(home) as visitor:
        assert visitor.until(lambda view: view.arcade).volume == 0.25


def test_an_earlier_expiry_of_the_operators_does_not_erase_a_study_between_its_visits(home, caplog):
    store = Store(home)
    ada = store.people.get("Ada")
    store.people.adopt(replace(ada, id="0" * 32, name="Old", added=ada.added - timedelta(20)))
    store.set_expiry_days(7)
    with visiting(home, schedule={"days": [30]}):
        assert store.people.find("Old") and "would erase a study" in caplog.text
    with visiting(home):
        assert not store.people.find("Old")


def test_the_operators_language_meets_every_player(tmp_path):
    with speaking(), visiting(tmp_path) as visitor:
        sign_in(visitor)
        visitor.press("Operator", "Language")
        visitor.press("Language", "Español")
        for title in ("Idioma", "Operador", "¿Jugamos?"):
            escape(visitor, title)
        assert visitor.page("CuedId").text.startswith("Este juego")
        assert visitor.store.setting("language") == "es"


def test_a_sensor_in_trouble_does_not_let_a_passer_by_past_the_pin(tmp_path):
    def opener(spec):
        raise SourceError("Unplugged.")

    Pin(Store(tmp_path)).set(PIN)
    Store(tmp_path).set_setting("source", "kinect")
    with visiting(tmp_path, opener=opener) as visitor:
        escape(visitor, "How would")
        visitor.press("How would", "Mouse")
        assert visitor.page("Operator").secret
        visitor.page("How would")
        assert visitor.store.setting("source") == "kinect"


def test_a_recognised_player_sees_and_erases_their_own_data_and_nobody_elses(home):
    with visiting(home) as visitor:
        visitor.room.enter(2)
        visitor.press("Ready?", "More")
        visitor.press("More", "My data")
        assert dict(visitor.page("My data: Bo").facts)["Recordings of movement"] == "1"
        visitor.press("My data", "Consent")
        assert visitor.page("Agreed on").text == CONSENT
        escape(visitor, "Agreed on")
        visitor.press("My data", "Watch")
        assert visitor.until(lambda view: view.flight).panel is None
        visitor.act(visitor.view.back)
        visitor.press("My data", "Erase")
        visitor.press("Erase Bo?", "Yes")
        visitor.page("Erased")
        assert list(visitor.store.people.names().values()) == ["Ada", "Cy"]


def test_a_studys_attributes_are_shown_to_the_operator_and_not_to_the_participant(home):
    Store(home).people.set_attribute("Bo", "group", "placebo")
    with visiting(home) as visitor:
        sign_in(visitor)
        visitor.press("Operator", "People")
        visitor.press("People", "Bo")
        assert dict(visitor.page("Bo").facts)["Noted by the study"] == "group: placebo"
    with visiting(home) as visitor:
        visitor.room.enter(2)
        visitor.press("Ready?", "More")
        visitor.press("More", "My data")
        assert dict(visitor.page("My data: Bo").facts)["Noted by the study"] == "Ask the operator"


def test_someone_who_steps_in_gets_none_of_the_last_players_buttons(home):
    with visiting(home) as visitor:
        visitor.room.enter(2)
        visitor.press("Ready?", "Play")
        visitor.greeted("Bo")
        visitor.act(visitor.view.back)
        visitor.press("Paused", "Stop")
        visitor.press(visitor.results().title, "My data")
        visitor.press("My data: Bo", "Erase")
        visitor.page("Erase Bo?")
        visitor.room.enter(3)
        seen = set()
        visitor.until(lambda view: view.page and (seen.add(view.page.title) or view.page.title == "Ready?"))
        assert seen <= {"Erase Bo?", "CuedId", "Ready?"}


def test_a_mouse_cannot_be_checked_so_its_guess_opens_no_data_without_the_pin(tmp_path):
    enrol_directly(tmp_path, ["Ada"], SourceKind.POINTER)
    Pin(Store(tmp_path)).set(PIN)
    with visiting(tmp_path) as visitor:
        visitor.room.kind = SourceKind.POINTER
        visitor.room.enter(1)
        visitor.press("Ready?", "More")
        visitor.press("More", "My data")
        assert visitor.page("Are you Ada?").secret


def test_walk_by_is_turned_on_from_the_menu_and_escape_ends_it(tmp_path):
    with visiting(tmp_path) as visitor:
        open_more(visitor, "Walk-by")
        visitor.press("Walk-by", "Turn on")
        visitor.press("Turn walk-by on?", "Yes")
        visitor.until(lambda view: view.notice and "Walk-by recognition is on" in view.notice.text)
        visitor.act(visitor.view.back)
        visitor.page("Ready?")
