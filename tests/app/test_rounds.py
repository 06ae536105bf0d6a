import pytest

from cuedid_game.app.flows.party import party
from cuedid_game.app.flows.play import NOT_ME, play_rounds, scoreboard
from cuedid_game.app.live_round import Showreel
from cuedid_game.app.view import Mood, ScoreColumn
from cuedid_game.game.arcade.waves import FIRST_DIFFICULTY
from cuedid_game.game.protocol import Arms, PlayMode, Posture
from cuedid_game.storage.database import StoreError
from cuedid_game.storage.store import Store
from tests.venue import enrol_directly, visiting

SEATED = PlayMode(posture=Posture.SEATED, arms=Arms.LEFT)


@pytest.fixture
def ids(tmp_path):
    return enrol_directly(tmp_path, ["Ada", "Bo", "Cy"])


def rounds_of(name, mode=None):
    def flow(station, connector):
        yield from connector.connect(station, "kinect")
        station.choose_mode(mode or PlayMode())
        person = station.store.people.get(name)
        return (yield from play_rounds(station, person, offers={"Not me": NOT_ME}))

    return flow


def a_party(station, connector):
    yield from connector.connect(station, "kinect")
    yield from party(station)


def stop_after(visitor, n_hits):
    """Stop the round from its pause page. Gives its points."""
    visitor.act(visitor.until(lambda view: view.arcade and view.arcade.score.n_hits >= n_hits).back)
    points = visitor.view.arcade.score.points
    visitor.press("Paused", "Stop")
    return points


def columns(page):
    return [(column.label, column.points) for column in page.card.columns]


def test_the_identification_opens_a_whole_round_whose_best_is_stored_before_the_results(tmp_path, ids):
    with visiting(tmp_path) as visitor:
        visitor.room.enter(1, skill=0.9)
        visitor.press("Ready?", "Play")
        pages = []
        opening = visitor.until(lambda view: view.arcade or (view.hud and pages.append(view.page))).arcade.score
        assert opening.points > 0 < opening.n_hits
        assert not any(pages)
        visitor.greeted("Ada")
        points = visitor.until(lambda view: view.arcade.clock_s >= 120).arcade.score.points
        assert Store(tmp_path).people.best_score(ids[0]) == points
        page = visitor.results()
        assert (page.title, page.mood, page.card.stars) == (f"{points:,} points", Mood.GREETING, 3)
        assert page.card.is_promoted
        assert visitor.store.people.preferences(ids[0]).difficulty > FIRST_DIFFICULTY + 1


def test_each_mode_has_its_own_best_and_closing_the_game_keeps_it(tmp_path, ids):
    Store(tmp_path).people.record_score(ids[0], 5000)
    with visiting(tmp_path, rounds_of("Ada", SEATED)) as visitor:
        visitor.room.enter(1)
        arcade = visitor.until(lambda view: view.arcade and view.arcade.score.points).arcade
        assert arcade.best is None
    assert Store(tmp_path).people.bests(ids[0]) == {"": 5000, SEATED.key: arcade.score.points}


def test_a_round_starts_at_the_remembered_difficulty(tmp_path, ids):
    def first_approach_s(difficulty):
        Store(tmp_path).people.set_preferences(ids[0], difficulty=difficulty)
        with visiting(tmp_path, rounds_of("Ada")) as visitor:
            visitor.room.enter(1)
            (first,) = visitor.until(lambda view: view.arcade and view.arcade.asteroids).arcade.asteroids
        return first.meet_s - first.flight.start_s

    assert first_approach_s(9.0) < 0.7 * first_approach_s(2.0)


def test_a_zero_is_not_celebrated_and_changes_no_record(tmp_path, ids):
    with visiting(tmp_path, rounds_of("Ada")) as visitor:
        visitor.room.enter(1, idle=True)
        page = visitor.results()
        assert (page.title, page.mood, page.card.stars, page.card.rank) == ("0 points", Mood.PLAIN, 0, None)
        assert (visitor.store.people.bests(ids[0]), visitor.store.people.preferences(ids[0]).difficulty) == ({}, None)


def test_not_me_puts_back_the_best_the_difficulty_and_the_scoreboard(tmp_path, ids):
    people = Store(tmp_path).people
    people.record_score(ids[0], 100)
    before = people.preferences(ids[0])
    with visiting(tmp_path, rounds_of("Ada")) as visitor:
        visitor.room.enter(2)
        points = stop_after(visitor, 2)
        page = visitor.results()
        assert (page.text, people.best_score(ids[0])) == ("A new personal best!", points)
        visitor.press(page.title, "Best scores")
        visitor.press("Best scores", "Show my name")
        visitor.until(lambda view: people.preferences(ids[0]).on_scoreboard)
        visitor.press("Best scores", "Back")
        visitor.press(page.title, "Not me")
        visitor.until(lambda view: visitor.station.done)
    assert (people.best_score(ids[0]), people.preferences(ids[0])) == (100, before)


def test_the_scoreboard_names_only_those_who_chose_it(tmp_path, ids):
    people = Store(tmp_path).people
    people.record_score(ids[1], 9000)
    people.record_score(ids[2], 8000)
    people.set_preferences(ids[2], on_scoreboard=True)
    with visiting(tmp_path, rounds_of("Ada")) as visitor:
        visitor.room.enter(1)
        points = stop_after(visitor, 1)
        visitor.press(visitor.results().title, "Best scores")
        page = visitor.page("Best scores")
        assert columns(page) == [("Someone", 9000), ("Cy", 8000), ("You", points)]
        assert page.text == "You are number 3 of 3."


def test_a_full_disk_costs_the_best_but_not_the_results(tmp_path, ids, monkeypatch):
    def refuse(*args):
        raise StoreError("The disk is full.")

    with visiting(tmp_path, rounds_of("Ada")) as visitor:
        monkeypatch.setattr(visitor.store.people, "record_score", refuse)
        visitor.room.enter(1)
        stop_after(visitor, 1)
        assert "could not be saved" in visitor.results().text


def test_a_party_takes_turns_with_no_button_and_names_only_those_who_chose_it(tmp_path, ids):
    people = Store(tmp_path).people
    people.set_preferences(ids[1], on_scoreboard=True, mode=SEATED)
    with visiting(tmp_path, a_party) as visitor:
        scores = {}
        for seed, name, label, n_hits in ((1, "Ada", "Player 1", 12), (2, "Bo", "Bo", 9), (9, None, "Player 3", 8)):
            visitor.room.enter(seed, skill=0.9)
            view = visitor.greeted(name) if name else visitor.until(lambda view: view.arcade)
            assert view.upper_body == (name == "Bo")
            scores[label] = stop_after(visitor, n_hits)
            assert dict(columns(visitor.results())) == scores
            for _ in range(60):
                assert visitor.until(lambda view, began_s=visitor.now_s: visitor.now_s > began_s).page
        assert people.bests(ids[1]) == {SEATED.key: scores["Bo"]}
        visitor.act(visitor.view.back)
        visitor.press(f"{max(scores, key=scores.get)} wins!", "Done")
        visitor.until(lambda view: visitor.station.done)


def test_at_a_party_a_wrong_name_can_be_taken_back(tmp_path, ids):
    with visiting(tmp_path, a_party) as visitor:
        visitor.room.enter(1)
        visitor.greeted("Ada")
        points = stop_after(visitor, 3)
        visitor.press(visitor.results().title, "Show my name")
        visitor.until(lambda view: view.page and columns(view.page) == [("Ada", points)])
        visitor.press(visitor.results().title, "Not me")
        visitor.until(lambda view: view.page and columns(view.page) == [("Player 1", points)])
        people = visitor.store.people
        assert (people.bests(ids[0]), people.preferences(ids[0]).on_scoreboard) == ({}, None)


def test_someone_who_takes_over_at_a_party_gets_the_next_turn(tmp_path, ids):
    with visiting(tmp_path, a_party) as visitor:
        visitor.room.enter(1)
        visitor.greeted("Ada")
        visitor.room.enter(2)
        visitor.press("Is this still Ada?", "No")
        visitor.greeted("Bo")
        stop_after(visitor, 1)
        assert sorted(label for label, _ in columns(visitor.results())) == ["Player 1", "Player 2"]


def test_a_crowded_scoreboard_keeps_the_latest_score():
    card = scoreboard([ScoreColumn(str(points), points, is_latest=points == 1) for points in range(9)])
    assert [column.points for column in card.columns] == [8, 7, 6, 5, 4, 1]


def test_the_showreel_plays_by_itself():
    view = list(map(Showreel().view, (step / 5 for step in range(50))))[-1]
    assert view.figures
    assert view.arcade.score.n_hits >= 3
