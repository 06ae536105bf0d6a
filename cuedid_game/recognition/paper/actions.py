"""The JP-SVM of section 3.4, which tells what someone did when no cue says so."""

import numpy as np

PENALTY = 10.0
"""The SVM's C, for vectors of unit mean square."""
MAX_INSTANCES = 3000
"""A larger gallery is sampled: there is an SVM to train for every person and action."""


class ActionClassifiers:
    """For each person, one-against-all linear SVMs that never saw that person.

    Parameters
    ----------
    vectors : (instances, features)
    actions, owners : (instances,) codes from 0
    """

    def __init__(self, vectors: np.ndarray, actions: np.ndarray, owners: np.ndarray, n_people: int) -> None:
        n_actions = actions.max() + 1
        sample = np.random.default_rng(0).permutation(len(vectors))[:MAX_INSTANCES]
        vectors, actions, owners = vectors[sample].astype(float), actions[sample], owners[sample]
        self._mean = vectors.mean(axis=0)
        vectors -= self._mean
        mean_square = (vectors**2).sum(axis=1).mean() or 1.0
        kernel = vectors @ vectors.T / mean_square
        duals, self._biases = np.zeros((n_people, n_actions, len(vectors))), np.zeros((n_people, n_actions))
        for person in range(n_people):
            others = np.flatnonzero(owners != person)
            their_kernel = kernel[np.ix_(others, others)]
            for action in range(n_actions):
                duals[person, action, others], self._biases[person, action] = _svm(
                    their_kernel, actions[others] == action
                )
        self._weights = duals.reshape(-1, len(vectors)) @ vectors / mean_square

    def classify(self, vectors: np.ndarray) -> np.ndarray:
        """(vectors, people): the action with the largest margin, by the SVMs that never saw each person."""
        margins = ((vectors - self._mean) @ self._weights.T).reshape(len(vectors), *self._biases.shape)
        return (margins + self._biases).argmax(axis=2)


def _svm(kernel: np.ndarray, is_action: np.ndarray) -> tuple[np.ndarray, float]:
    """The dual coefficients and the bias. With one class alone there is nothing to separate."""
    from sklearn import config_context
    from sklearn.svm import SVC

    duals = np.zeros(len(kernel))
    if is_action.all() or not is_action.any():
        return duals, 1.0 if is_action.any() else -1.0
    with config_context(assume_finite=True):  # Checking the kernel takes as long as training on it.
        svm = SVC(C=PENALTY, kernel="precomputed").fit(kernel, is_action)
    duals[svm.support_] = svm.dual_coef_[0]
    return duals, svm.intercept_[0]
