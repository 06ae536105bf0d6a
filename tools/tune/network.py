"""Fitting the network that turns the scores of a comparison into a likelihood ratio."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from cuedid_game.recognition.calibration import Network
from cuedid_game.recognition.comparison import N_CONDITIONS, N_OF_VIEWPOINT
from tools.tune.episodes import Examples

N_HIDDEN, PENALTY = 32, 3e-4
N_STEPS, BATCH, RATE = 8000, 256, 0.02
STRANGER_ODDS = (1, 20)
"""The posterior is fitted under both priors. The second puts weight on the high ratios, at which names are given."""
POOR_MATCH = -1.0
"""A log ratio that speaks against a person."""


def fit_network(examples: Examples) -> Network:
    """The match is fitted first alone, to learn when the enrolled match poorly, and then again beside that doubt."""
    rng, scores = np.random.default_rng(0), examples.scores[examples.valid]
    n_inputs = scores.shape[1] - N_OF_VIEWPOINT
    shapes = n_inputs, (n_inputs, N_HIDDEN), N_HIDDEN, N_HIDDEN, 1
    parts = (
        np.percentile(scores, [0.05, 99.95], axis=0),
        scores.mean(axis=0),
        scores.std(axis=0) + 1e-3,
        *(rng.normal(0, 0.1, shape) for shape in shapes),
        np.zeros(N_CONDITIONS),
        np.full(1, -30),
        np.zeros(n_inputs),
    )
    network = Network(*(part.astype(np.float32) for part in parts))
    standard = network.standardise(examples.scores)
    _descend(network, standard, examples, N_STEPS // 4, rng)

    # A player who is not even a candidate is described by the conditions of the first.
    enrolled = np.flatnonzero(~examples.is_stranger)
    own = standard[enrolled, examples.is_player[enrolled].argmax(axis=1)]
    is_poor = (network.match(own)[0] < POOR_MATCH) | ~examples.is_player[enrolled].any(axis=1)
    doubt = LogisticRegression().fit(own[:, -N_CONDITIONS:], is_poor)
    network.doubt_weights[:], network.doubt_offset[:] = doubt.coef_[0], doubt.intercept_
    _descend(network, standard, examples, N_STEPS, rng)
    return network


def with_ranking(network: Network, examples: Examples) -> Network:
    """The same network with a conditional logit for the closed set, from games whose player is a candidate."""
    rows = np.flatnonzero(examples.is_player.any(axis=1) & (examples.n_people > 1))
    inputs = network.standardise(examples.scores[rows])[..., : len(network.ranking)].astype(float)
    is_player, barred = examples.is_player[rows], np.where(examples.valid[rows], 0, -np.inf)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(inputs @ weights + barred, axis=1)
        slopes = np.tensordot(np.exp(logs) - is_player, inputs, 2) / len(rows)
        return PENALTY * weights @ weights / 2 - logs[is_player].mean(), PENALTY * weights + slopes

    return network._replace(ranking=minimize(loss, network.ranking, jac=True, method="L-BFGS-B").x.astype(np.float32))


def _descend(
    network: Network, standard: np.ndarray, examples: Examples, n_steps: int, rng: np.random.Generator
) -> None:
    """Adam, in place, on the cross-entropy of the very posterior that the game computes."""
    weights = network.direct, network.hidden, network.biases, network.output, network.offset
    means, squares = ([np.zeros_like(part) for part in weights] for _ in range(2))
    for step, batch in enumerate(rng.integers(len(standard), size=(n_steps, BATCH)), 1):
        rows, is_player = standard[batch].reshape(-1, standard.shape[-1]), examples.is_player[batch]
        match, hidden = network.match(rows)
        log_ratios = np.logaddexp(match, network.log_doubt(rows))
        odds = (
            np.exp(log_ratios.clip(max=30)).reshape(BATCH, -1) * examples.valid[batch] / examples.n_people[batch, None]
        )
        slopes = sum(
            (odds / (against + odds.sum(axis=1, keepdims=True)) - is_player)
            * np.where(is_player.any(axis=1), 1, against)[:, None]
            for against in STRANGER_ODDS
        )
        slopes = (slopes.ravel() * np.exp(match - log_ratios) / (BATCH * len(STRANGER_ODDS))).astype(np.float32)
        inputs, back = rows[:, : len(network.direct)], np.outer(slopes, network.output) * (1 - hidden**2)
        gradients = (
            inputs.T @ slopes + PENALTY / 3 * network.direct,
            inputs.T @ back + PENALTY * network.hidden,
            back.sum(axis=0),
            hidden.T @ slopes + PENALTY / 3 * network.output,
            slopes.sum(),
        )
        for part, mean, square, gradient in zip(weights, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            part -= RATE * (1 - step / n_steps) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
