"""Fitting the network that turns the scores of a comparison into a likelihood ratio."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from cuedid_game.recognition.calibration import LIKENESSES, Network
from cuedid_game.recognition.comparison import N_CONDITIONS, N_OF_VIEWPOINT
from tools.tune.episodes import Examples

N_HIDDEN, PENALTY, SURENESS_PENALTY = 32, 3e-4, 0.03
N_STEPS, BATCH, RATE = 8000, 256, 0.02
STRANGER_ODDS = (1, 20)
"""The posterior is fitted under both priors. The second puts weight on the high ratios, at which names are given."""
POOR_MATCH = -1.0
"""A log ratio that speaks against a person."""
MOVED_WEIGHT = 5
"""Of a moved set-up in the doubt. Nobody is to be turned away even there, however seldom it happens."""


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
        np.zeros(1 + scores.shape[1]),
    )
    network = Network(*(part.astype(np.float32) for part in parts))
    standard = network.standardise(examples.scores)
    _descend(network, standard, examples, N_STEPS // 4, rng)

    network = with_doubt(network, examples)
    _descend(network, standard, examples, N_STEPS, rng)
    return network


def with_doubt(network: Network, examples: Examples) -> Network:
    """The same network with a logistic regression for when the enrolled match poorly.

    A player who is not even a candidate is described by the conditions of the first.
    """
    enrolled = examples.take(~examples.is_stranger)
    own = network.standardise(enrolled.scores[np.arange(len(enrolled.scores)), enrolled.is_player.argmax(axis=1)])
    is_poor = (network.match(own)[0] < POOR_MATCH) | ~enrolled.is_player.any(axis=1)
    doubt = LogisticRegression().fit(own[:, -N_CONDITIONS:], is_poor, np.where(enrolled.is_moved, MOVED_WEIGHT, 1))
    return network._replace(
        doubt_weights=doubt.coef_[0].astype(np.float32), doubt_offset=doubt.intercept_.astype(np.float32)
    )


def with_sureness(network: Network, examples: Examples) -> Network:
    """The same network with the sureness of its ranking, from plain looks whose player is among full candidates."""
    examples = examples.take(examples.is_plain & examples.is_player.any(axis=1) & examples.valid.all(axis=1))
    likeness = examples.scores[..., LIKENESSES].sum(axis=-1).astype(float)
    inputs = np.insert(network.standardise(examples.scores).mean(axis=1), 0, 1, axis=1)
    penalties = np.insert(np.full(inputs.shape[1] - 1, SURENESS_PENALTY), 0, 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = likeness * np.exp(inputs @ weights)[:, None]
        logs = log_softmax(scaled, axis=1)
        slopes = ((np.exp(logs) - examples.is_player) * scaled).sum(axis=1) / len(logs)
        return penalties @ weights**2 / 2 - logs[examples.is_player].mean(), penalties * weights + slopes @ inputs

    return network._replace(sureness=minimize(loss, network.sureness, jac=True, method="L-BFGS-B").x.astype(np.float32))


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
