"""The classifiers that learn parts from a project's labels. scikit-learn is imported only when one is trained."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

_MOST_EXAMPLES = 60_000


@dataclass(frozen=True)
class Network:
    """A trained perceptron as plain arrays, so that it can be sent to a process without scikit-learn."""

    mean: np.ndarray
    spread: np.ndarray
    layers: list[tuple[np.ndarray, np.ndarray]]  # weights and biases; the last has a column for each part

    def chances(self, inputs: np.ndarray) -> np.ndarray:
        hidden = np.clip((inputs - self.mean) / self.spread, -5, 5)
        for weights, biases in self.layers[:-1]:
            hidden = np.maximum(hidden @ weights + biases, 0)
        return softmax(hidden @ self.layers[-1][0] + self.layers[-1][1], axis=1)


def train_network(inputs: np.ndarray, labels: np.ndarray, parts: int, steps: int, decay: float = 0.05) -> Network:
    """About `steps` batches of 256 examples. A part without examples gets no chance."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.02)
    present = np.unique(labels)
    biases = np.full(parts, -np.inf, np.float32)
    biases[present] = 0
    if len(present) == 1:
        return Network(mean, spread, [(np.zeros((inputs.shape[1], parts), np.float32), biases)])

    batch = min(256, len(labels))
    model = MLPClassifier((96, 48), alpha=decay, batch_size=batch, random_state=0, n_iter_no_change=steps)
    scaled = np.clip((inputs - mean) / spread, -5, 5).astype(np.float32)
    # Threads that wait for each other after every small step crawl as soon as anything else wants a core.
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"), threadpool_limits(1):
        for rate, share in ((4e-3, 0.75), (5e-4, 0.25)):  # a slow finish takes the noise out of the last steps
            model.set_params(learning_rate_init=rate, max_iter=max(1, round(steps * share * batch / len(labels))))
            model.fit(scaled, labels).set_params(warm_start=True)
    weights = np.zeros((model.coefs_[-1].shape[0], parts), np.float32)
    outputs = present[-model.n_outputs_ :]  # two classes share one logit, which is the second's
    weights[:, outputs], biases[outputs] = model.coefs_[-1], model.intercepts_[-1]
    return Network(mean, spread, [*zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True), (weights, biases)])


def forest_chances(
    examples: np.ndarray, labels: np.ndarray, parts: int, inputs: np.ndarray, trees: int, leaf: int = 1
) -> np.ndarray:
    """(len(inputs), parts) from extremely randomised trees, with at least `leaf` examples in a leaf."""
    from sklearn.ensemble import ExtraTreesClassifier

    forest = ExtraTreesClassifier(trees, max_features=0.2, min_samples_leaf=leaf, random_state=0, n_jobs=-1)
    chances = np.zeros((len(inputs), parts))
    chances[:, np.unique(labels)] = forest.fit(examples, labels).predict_proba(inputs)
    return chances


def boosted_chances(examples: np.ndarray, labels: np.ndarray, parts: int, inputs: np.ndarray) -> np.ndarray:
    """(len(inputs), parts) from gradient-boosted trees. They need examples of at least two parts."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    present = np.unique(labels)
    rounds = max(30, min(150, 750 // len(present)))  # each round grows a tree for each part
    model = HistGradientBoostingClassifier(
        max_iter=rounds, max_features=0.2, l2_regularization=1, max_bins=63, early_stopping=False, random_state=0
    )
    chances = np.zeros((len(inputs), parts))
    with threadpool_limits(1):
        chances[:, present] = model.fit(examples, labels).predict_proba(inputs)
    return chances


def example_rows(usable: np.ndarray, confirmed: np.ndarray) -> np.ndarray:
    """The rows to learn from, few enough to be quick. Among imported labels, a confirmed one counts three times."""
    rows = np.flatnonzero(usable)
    if confirmed[rows].mean() < 0.5:
        rows = np.repeat(rows, np.where(confirmed[rows], 3, 1))
    return np.random.default_rng(0).permutation(rows)[:_MOST_EXAMPLES]


def blended(templates: np.ndarray, learned: np.ndarray, shapes: np.ndarray, halfway: float) -> np.ndarray:
    """Chances that move from the templates' to the learner's as labels come in.

    `shapes` counts the labelled shapes that show each part. The learner has half the say about a segment once
    `halfway` shapes show the part that the templates take it for, and all of it about parts that have no template.
    """
    templated = templates.any(axis=0)
    if not templated.any():
        return learned
    trust = (templates @ (shapes / (shapes + halfway)))[:, None]
    beyond = learned * ~templated
    return trust * learned + (1 - trust) * (beyond + (1 - beyond.sum(axis=1, keepdims=True)) * templates)
