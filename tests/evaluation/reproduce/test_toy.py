import numpy as np
import pytest
from scipy import integrate, stats

from cuedid_game.evaluation.reproduce import toy


def test_a_bit_s_gain_is_the_mixture_s_entropy_less_the_noise_s():
    zero, one = stats.norm(0, 0.5), stats.norm(1, 0.5)
    x = np.linspace(-5, 6, 2001)
    density = 0.7 * zero.pdf(x) + 0.3 * one.pdf(x)
    nats = integrate.trapezoid(-density * np.log(density), x) - zero.entropy()
    assert toy.bit_gain(0.3, 0.5) == pytest.approx(nats / np.log(2), abs=1e-4)


def test_the_worked_example_of_section_4_3():
    game = toy.play(toy.EXAMPLE, "information-gain", 100, np.random.default_rng(0))
    shown = np.bincount(game.bits, minlength=12)
    assert game.bits[:2].tolist() == [0, 1]
    assert game.gains[2, 1] < game.gains[1, 1] / 2
    assert shown[:3].sum() < shown[-3:].sum() / 2
    assert game.true_probability[-1] > 0.9


def test_chosen_cues_beat_random_ones():
    random = np.random.default_rng(0)
    chosen, drawn = (
        np.mean([toy.play(player, strategy, 50, random).true_probability[-1] for player in toy.PEOPLE[::600]])
        for strategy in ("information-gain", "random")
    )
    assert chosen > drawn + 0.15
