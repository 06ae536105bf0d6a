from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

import pytest

from cuedid_game.app.study import STANDARD_CUES, balanced_orders, read_study, save_protocol
from cuedid_game.errors import CuedIdError
from cuedid_game.game.protocol import PlayMode
from cuedid_game.game.records import Camera, Purpose
from cuedid_game.skeleton import SourceKind
from cuedid_game.storage.erasure import forget
from cuedid_game.storage.store import Store
from tests.storage.examples import CONSENT, make_session

FIRST_DAY = date(2026, 3, 2)
SCHEDULE = "[schedule]\ndays = [0, 7, 30, 90]\n"
CONDITIONS = '[[condition]]\nname = "adaptive"\n[[condition]]\nname = "random"\nstrategy = "random"\n'


class Lab:
    """A study whose sessions are planned as usual, and filled with noise."""

    def __init__(self, folder, protocol, n_people=1):
        folder.mkdir(exist_ok=True)
        (folder / "protocol.toml").write_text(protocol)
        self.store, self.study = Store(folder), read_study(folder=folder)
        self.people = [self.store.people.add(f"P{number}", CONSENT).id for number in range(n_people)]

    def plan(self, person, day, purpose=None, source=SourceKind.SIMULATED, **options):
        purpose = purpose or (Purpose.IDENTIFICATION if day else Purpose.ENROLMENT)
        day = FIRST_DAY + timedelta(day)
        return self.study.plan(self.store, purpose, source, Camera(), PlayMode(), person, day, **options)

    def play(self, person, day, **options):
        header = self.plan(person, day, **options)
        self.store.recordings.save(replace(make_session(n_trials=1), header=header), None if day else person)
        if day and person:
            self.store.sessions.set_truth(header.id, person)
        return header

    def due(self, day):
        return str(self.study.due(self.store, FIRST_DAY + timedelta(day))[self.people[0]])


@pytest.mark.parametrize("n_conditions", range(2, 7))
def test_each_condition_is_equally_often_in_each_place_and_after_each_other(n_conditions):
    orders = balanced_orders(n_conditions)
    places = Counter(entry for order in orders for entry in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(neighbours)) == (n_conditions**2, n_conditions * (n_conditions - 1))
    assert len({*places.values(), *neighbours.values()}) == 1


def test_seeded_orders_repeat_in_another_store_and_differ_by_person_and_visit(tmp_path):
    def orders(name, seed):
        lab = Lab(tmp_path / name, f"seed = {seed}\n{SCHEDULE}", 2)
        headers = [lab.play(person, day) for day in (0, 7, 7) for person in lab.people]
        headers += [lab.play(None, 30), lab.play(None, 30)]
        return [header.plan for header in headers], [header.seed for header in headers]

    plans, seeds = orders("a", 1)
    assert (plans, seeds) == orders("b", 1)
    assert len({*plans, *orders("c", 2)[0]}) == 2 * len(set(seeds)) == 16


def test_within_people_the_order_is_balanced_and_turns_at_each_visit(tmp_path):
    lab = Lab(tmp_path, "seed = 3\n" + SCHEDULE + CONDITIONS, 4)
    assert [lab.play(person, 0).condition for person in lab.people] == [None] * 4
    day_7, day_30 = ([[lab.play(one, day).condition for _ in "12"] for one in lab.people] for day in (7, 31))
    assert sorted(day_7) == [["adaptive", "random"]] * 2 + [["random", "adaptive"]] * 2
    assert day_30 == [order[::-1] for order in day_7]
    header = lab.plan(lab.people[0], 88, condition="Random")
    assert (header.condition, header.visit, header.scheduled_day) == ("random", 4, 90)
    assert (header.protocol.identification.strategy, len(header.plan)) == ("random", 15)


def test_between_people_the_groups_are_even_and_a_withdrawal_moves_nobody(tmp_path):
    lab = Lab(tmp_path, 'seed = 3\ndesign = "between"\n' + CONDITIONS, 6)
    groups = [lab.plan(person, 0).condition for person in lab.people]
    assert all({*groups[first : first + 2]} == {"adaptive", "random"} for first in (0, 2, 4))
    forget(lab.store, lab.people[0])
    for day in (0, 7, 7):
        assert [lab.play(person, day).condition for person in lab.people[1:]] == groups[1:]


def test_a_condition_with_its_own_mode_and_cues_has_its_own_enrolment(tmp_path):
    (tmp_path / "mine.toml").write_text(STANDARD_CUES.read_text().replace('"standard"', '"mine"'))
    lab = Lab(tmp_path, SCHEDULE + CONDITIONS + '[[condition]]\nname = "chair"\nmode = "seated"\ncues = "mine.toml"')
    assert lab.due(0) == "day 0 (adaptive, chair) due today"
    games = [lab.play(lab.people[0], 0) for _ in "12"]
    assert [(one.mode.key, one.cue_set.name, len(one.plan)) for one in games] == [
        ("", "standard", 15),
        ("seated", "mine", 7),
    ]
    assert lab.due(0).startswith("day 7")
    save_protocol(lab.study.protocol, tmp_path / "elsewhere" / "copy.toml", tmp_path)
    assert read_study(tmp_path / "elsewhere" / "copy.toml").cue_sets == lab.study.cue_sets


def test_who_is_due(tmp_path):
    lab = Lab(tmp_path, SCHEDULE + CONDITIONS)
    (person,) = lab.people
    assert lab.due(0) == "day 0 due today"
    lab.play(person, 0)
    assert lab.due(1) == "day 7 (random, adaptive) on 2026-03-09"
    lab.play(person, 7)
    lab.play(person, 7, claim=True, condition="adaptive")
    assert lab.due(8) == "day 7 (adaptive) due since 2026-03-09"
    last = lab.play(person, 8)
    assert lab.due(8) == "day 30 (adaptive, random) on 2026-04-01"
    lab.store.sessions.set_excluded(last.id, True)
    assert lab.due(90) == "day 90 (random, adaptive) due today; missed day 7, 30"
    lab.play(person, 90), lab.play(person, 90)
    assert lab.due(91) == "finished; missed day 7, 30"


def test_claims_and_games_outside_a_study_end_at_their_verdict(tmp_path):
    home, lab = Lab(tmp_path / "home", ""), Lab(tmp_path / "lab", SCHEDULE + CONDITIONS)
    assert home.plan(home.people[0], 7).plan == () and home.study.due(home.store) == {}
    claim, teaching = (lab.plan(lab.people[0], 7, **{kind: True}) for kind in ("claim", "teach"))
    assert (claim.claim, claim.condition, claim.plan, len(teaching.plan)) == (True, None, (), 5)


def test_a_real_visit_cannot_be_dated(tmp_path):
    lab = Lab(tmp_path, "")
    with pytest.raises(CuedIdError, match="Only a simulated visit"):
        lab.plan(lab.people[0], 0, source=SourceKind.KINECT)


def test_the_prior_comes_from_an_attribute(tmp_path, caplog):
    lab = Lab(tmp_path, '[identification]\nprior = "Weight"', 2)
    assert set(lab.study.prior(lab.store).values()) == {1} and "Nobody has the attribute 'weight'" in caplog.text
    lab.store.people.set_attribute(lab.people[1], "weight", "2,5")
    assert lab.study.prior(lab.store) == dict(zip(lab.people, [1, 2.5], strict=True))
    lab.store.people.set_attribute(lab.people[0], "weight", "often")
    with pytest.raises(CuedIdError, match="P0's is 'often'"):
        lab.study.prior(lab.store)
