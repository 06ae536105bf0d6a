from functools import cache

import pytest

from cuedid_game import Recognizer
from cuedid_game.app.simulation import simulated_responses
from cuedid_game.app.study import read_cues
from cuedid_game.game.directors import director_for, teaching_plan
from cuedid_game.game.protocol import IdentificationSettings, Protocol
from cuedid_game.game.records import Header, Purpose, Result, Session, Trial
from cuedid_game.skeleton import SourceKind

CUES = read_cues()
ALL = tuple(cue.id for cue in CUES.cue)


@cache
def responses(seed):
    clips, keys = simulated_responses(seed)
    return dict(zip(keys, clips, strict=True))


@pytest.fixture(scope="module")
def model():
    labelled = [(clip, f"P{seed}", key) for seed in (1, 2) for key, clip in responses(seed).items()]
    return Recognizer(evidence="both").fit(*zip(*labelled, strict=True))


def header(plan=(), seed=0, **settings):
    protocol = Protocol(identification=IdentificationSettings(**settings))
    return Header(purpose=Purpose.IDENTIFICATION, source=SourceKind.SIMULATED, protocol=protocol, plan=plan, seed=seed)


def turn(director, seed=1, playable=CUES.cue):
    """One cue, which the player meets as they did at enrolment, or with no ``seed`` lets pass."""
    cue = director.choose(playable)
    response = responses(seed).get(cue.key) if seed else None
    result = Result.HIT if response else Result.MISS
    trial = Trial(index=0, cue=cue.id, key=cue.key, start_s=0, end_s=1, result=result, skipped=not response)
    return director.review(trial, response)


def play(model, header, *player, **options):
    director, trials = director_for(header, model, **options), []
    while not director.finished:
        trials.append(turn(director, *player))
    return Session(header, None, tuple(trials), verdict=director.verdict)


def test_a_follow_up_throws_every_cue_and_keeps_the_verdict_of_the_short_game(model):
    short, full = play(model, header()), play(model, header(ALL))
    assert (full.verdict, full.verdict.person) == (short.verdict, "P1")
    assert full.verdict_after == short.verdict_after == len(short.trials) < len(ALL)
    assert full.cues_shown()[: full.verdict_after] == short.cues_shown()
    assert set(full.cues_shown()) == set(ALL) and sum(trial.decided for trial in full.trials) == 1


def test_later_responses_never_change_the_verdict_unless_the_deciding_one_is_redone(model):
    director = director_for(header(ALL), model)
    while not director.decided:
        deciding = turn(director)
    verdict = director.verdict
    later = [turn(director, 2, CUES.cue[:7]) for _ in range(3)]
    assert director.verdict == verdict and not any(trial.decided for trial in later)
    for trial in (*later, deciding):
        assert director.decided
        director.retract(trial)
    assert not director.decided


def test_a_follow_up_ends_without_the_cues_that_are_out_of_view(model):
    assert set(play(model, header(ALL), 1, CUES.cue[:7]).cues_shown()) == set(ALL[:7])


def test_a_claim_is_checked_and_then_teaches_from_all_around_the_body(model):
    plan = teaching_plan(CUES.cue, seed=0)
    assert len(set(plan)) == 5 and len({CUES.named(cue).region for cue in plan}) == 4
    true, false = (play(model, header(plan), claim=claim) for claim in ("P1", "P2"))
    assert (true.verdict.person, false.verdict.person) == ("P1", None)
    assert set(plan) <= set(true.cues_shown())


def test_the_prior_weighs_people_before_any_response(model):
    posterior = turn(director_for(header(), model, prior={"P2": 3}), None).posterior
    assert posterior["P2"] == pytest.approx(3 * posterior["P1"])


def test_random_cues_follow_the_seed(model):
    first, again, other = (play(model, header(seed=seed, strategy="random"), None).cues_shown() for seed in (1, 1, 9))
    assert first == again != other
