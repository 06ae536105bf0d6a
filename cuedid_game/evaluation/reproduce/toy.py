"""Section 4.3 and Fig. 6: 4,096 made-up people, each a string of bits, and one noisy cue for each bit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from cuedid_game.evaluation.metrics import Band, band
from cuedid_game.evaluation.parallel import run_all
from cuedid_game.evaluation.plots import GREY, STRATEGIES, as_percent, panels, plot_band
from cuedid_game.evaluation.report import Block, Plot, Table
from cuedid_game.evaluation.reproduce.inputs import Inputs, Measurement
from cuedid_game.recognition.identification import Identification, Stopping, Strategy
from cuedid_game.recognition.information import information_gain

N_BITS = 12
CUES = [str(cue) for cue in range(1, N_BITS + 1)]
PEOPLE = [f"{person:0{N_BITS}b}" for person in range(2**N_BITS)]
BITS = np.array([list(person) for person in PEOPLE], float)
SPREADS = np.sqrt(0.05 * np.arange(1, N_BITS + 1))
EXAMPLE = "110000001101"
N_STEPS, N_GAINS_DRAWN, COMPARED_STEP = 100, 40, 50
N_PLAYERS, N_GAMES = 20, 5
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(32)


class ToyTally:
    """The response to cue ``a`` is a number, normal around the person's ``a``-th bit."""

    def __init__(self) -> None:
        self.log_likelihood = np.zeros(len(PEOPLE))

    def observe(self, cue: Any, response: Any) -> bool:
        bit = CUES.index(cue)
        self.log_likelihood -= 0.5 * ((response - BITS[:, bit]) / SPREADS[bit]) ** 2
        return True

    def observe_body(self, clip: Any) -> None:
        """These people have no bodies."""

    def gains(self, cues: Sequence[str], posterior: np.ndarray) -> np.ndarray:
        """A cue tells of a person only what it tells of one bit."""
        chances = np.clip(posterior @ BITS, 0, 1)
        return np.array([bit_gain(chances[bit], SPREADS[bit]) for bit in map(CUES.index, cues)])


@dataclass(frozen=True, eq=False)
class ToyGame:
    """For each step: the bit asked, the response, each cue's gain before it and the player's probability after."""

    bits: np.ndarray
    responses: np.ndarray
    gains: np.ndarray
    true_probability: np.ndarray


def bit_gain(chance: float, spread: float) -> float:
    """Bits told by one reading of a bit that is 1 with ``chance``, by Gauss-Hermite quadrature."""
    belief, values = np.array([1 - chance, chance]), np.array([0, 1])
    responses = (values[:, None] + spread * NODES).reshape(-1, 1)
    weights = np.outer(belief, NODE_WEIGHTS / NODE_WEIGHTS.sum()).ravel()
    return float(information_gain(belief, -0.5 * ((responses - values) / spread) ** 2, weights))


def play(player: str, strategy: str, n_steps: int, random: np.random.Generator) -> ToyGame:
    """Algorithm 1, on the engine that the game uses."""
    engine = Identification(ToyTally(), PEOPLE, Stopping(1.0), CUES, n_steps, strategy, random)
    steps = []
    for _ in range(n_steps):
        gains = list(engine.gains.values()) if strategy == Strategy.INFORMATION_GAIN else []
        cue = engine.next_cue()
        bit = CUES.index(cue)
        response: Any = random.normal(int(player[bit]), SPREADS[bit])
        engine.observe(cue, response)
        steps.append((bit, response, gains, engine.posterior[player]))
    return ToyGame(*map(np.array, zip(*steps, strict=True)))


def toy(inputs: Inputs) -> Measurement:
    random = np.random.default_rng(inputs.seed)
    example = play(EXAMPLE, Strategy.INFORMATION_GAIN, N_STEPS, random)
    n_players = min(N_PLAYERS, 2 * inputs.n_splits)
    players = random.choice(PEOPLE, n_players, replace=False).tolist()
    games = run_all(partial(_test, inputs.seed), players, inputs.jobs, "Toy players" * inputs.progress)
    bands = {
        strategy: band(np.concatenate([game[strategy] for game in games]), np.repeat(players, N_GAMES))
        for strategy in Strategy
    }
    counts = np.bincount(example.bits, minlength=N_BITS)
    matches = bands[Strategy.RANDOM].mean >= bands[Strategy.INFORMATION_GAIN].mean[COMPARED_STEP - 1]
    to_match = int(matches.argmax()) + 1 if matches.any() else None
    rows: list[list[object]] = [
        [f"Times that cue 2 is shown to {EXAMPLE}", 2, counts[1]],
        [f"Times that cue 11 is shown to {EXAMPLE}", 17, counts[10]],
        [f"Random cues to match {COMPARED_STEP} chosen ones", "100 or more", to_match or f"over {len(matches)}"],
    ]
    blocks: list[Block] = [
        "Simulated. The likelihoods are given, so this tests the posterior and the cue choice, which the paper's "
        "method and ours share. The two counts come from one game, and vary with its noise.",
        Table("Section 4.3", ["Measure", "Published", "Measured"], rows),
        Plot(
            "fig6-toy",
            partial(_draw, example, bands),
            f"Fig. 6. (a, b) One game of {EXAMPLE}; lighter is a later, noisier cue, and the bars are one standard "
            f"deviation. (c) {n_players} players, {N_GAMES} games each, with 95% intervals.",
        ),
    ]
    return Measurement(blocks, {"times_shown": counts, "random_cues_to_match": to_match, "true_probability": bands})


def _test(seed: int, player: str) -> dict[Strategy, list[np.ndarray]]:
    """Random cues play for longer, to show when they catch up."""
    random = np.random.default_rng([seed, int(player, 2)])
    lengths = {Strategy.INFORMATION_GAIN: N_STEPS, Strategy.RANDOM: 2 * N_STEPS}
    return {
        strategy: [play(player, strategy, n_steps, random).true_probability for _ in range(N_GAMES)]
        for strategy, n_steps in lengths.items()
    }


def _draw(example: ToyGame, bands: dict[Strategy, Band]) -> Figure:
    figure, (gains, responses, belief) = panels(3, inches=(2.6, 2.6))
    colours = colormaps["viridis"](np.linspace(0, 0.9, N_BITS))
    cues, steps = np.arange(1, N_BITS + 1), np.arange(1, N_STEPS + 1)
    gains.set_prop_cycle(color=list(colours))
    gains.step(steps[:N_GAINS_DRAWN], example.gains[:N_GAINS_DRAWN], where="post", linewidth=1)
    gains.set(title="(a) What each cue promises", xlabel="Step", ylabel="Information gain (bits)")
    responses.errorbar(cues, BITS[int(EXAMPLE, 2)], SPREADS, fmt="_", color=GREY, linewidth=0.8, capsize=4, zorder=1)
    responses.scatter(cues[example.bits], example.responses, s=9, color=colours[example.bits])
    responses.set(title="(b) The responses", xlabel="Cue", ylabel="Response", xticks=cues[1::2])
    for index, (strategy, curve) in enumerate(bands.items()):
        shown = curve.part(slice(N_STEPS))
        plot_band(belief, steps, shown, STRATEGIES[strategy], index, markers=False)
    belief.set(title="(c) Belief in the player", xlabel="Cues shown", ylabel="True person's probability", ylim=(0, 1))
    as_percent(belief.yaxis)
    figure.legend(loc="outside lower right", ncols=len(bands))
    return figure
