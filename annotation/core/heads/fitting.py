"""A head is a linear model on descriptions. Fitting corrects a first guess as far as the answers bear out.

The first guess is a question's wording, or the segmenter's chance. With few answers a head stays close to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.core.heads.descriptions import mean_direction

FOLDS = 5
# How far a weight may be expected to stray from zero. Each is tried, the most cautious first.
SPREADS = (0.3, 1.0, 3.0, 10.0)
TRUST_SPREAD, BIAS_SPREAD = 0.5, 2.0
USUAL_YES = 0.2  # most events lack any one attribute, so a "yes" needs more evidence than a "no"
SIGLIP_SCALE = 112.0  # by which SigLIP 2 itself multiplies a cosine


@dataclass(frozen=True)
class Head:
    """An answer's score is `trust` × the first guess's score + its weights · the description + its bias."""

    trust: float
    weights: np.ndarray  # a row for each answer
    biases: np.ndarray

    def scores(self, descriptions: np.ndarray, guesses: np.ndarray | float = 0.0) -> np.ndarray:
        return np.asarray(self.trust * guesses + descriptions @ self.weights.T + self.biases)

    def upon(self, first: "Head") -> "Head":
        """This head, with the head that makes its first guess built in."""
        return Head(0.0, self.trust * first.weights + self.weights, self.trust * first.biases + self.biases)

    def to_json(self) -> dict[str, Any]:
        weights, biases = (numbers.astype(float).round(4).tolist() for numbers in (self.weights, self.biases))
        return {"trust": round(self.trust, 4), "weights": weights, "biases": biases}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Head":
        return cls(stored["trust"], np.array(stored["weights"]), np.array(stored["biases"]))


@dataclass(frozen=True)
class Examples:
    descriptions: np.ndarray
    guesses: np.ndarray  # the first guess's score for each answer
    answers: np.ndarray  # the index of the right answer
    videos: np.ndarray  # a number for each. One video's events look much alike, and together count as one.
    groups: np.ndarray  # related videos share a number, and are never used to test each other

    @property
    def weights(self) -> np.ndarray:
        _, video, sizes = np.unique(self.videos, return_inverse=True, return_counts=True)
        return np.asarray(1 / sizes[video])

    def only(self, chosen: np.ndarray) -> "Examples":
        return Examples(*(column[chosen] for column in vars(self).values()))

    def loss(self, scores: np.ndarray) -> float:
        right = np.take_along_axis(_log_chances(scores), self.answers[:, None], axis=1)[:, 0]
        return float(-self.weights @ right)

    def clearly_beats_commonest(self, scores: np.ndarray) -> bool:
        """Whether the scores are right more often than the commonest answer, by two standard errors."""
        commonest = np.bincount(self.answers, self.weights).argmax()
        gained = (scores.argmax(axis=1) == self.answers).astype(float) - (self.answers == commonest)
        gains = np.bincount(np.unique(self.groups, return_inverse=True)[1], gained * self.weights)
        return bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)))


def from_wording(embeddings: Sequence[np.ndarray], is_choice: bool = False) -> Head:
    """Takes the embeddings of each answer's phrases."""
    directions = SIGLIP_SCALE * np.array([mean_direction(phrases) for phrases in embeddings])
    weights = np.pad(directions - directions.mean(axis=0), [(0, 0), (0, 1)])
    return Head(0.0, weights, np.zeros(len(weights)) if is_choice else np.log([1 - USUAL_YES, USUAL_YES]))


def chances(scores: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(_log_chances(scores)))


def fit(examples: Examples) -> tuple[Head, np.ndarray]:
    """The head, and each example's scores from a head that was fitted without its group.

    Those choose how strongly the head is regularised, and tell whether it has learnt anything.
    """
    folds = np.unique(examples.groups, return_inverse=True)[1] % FOLDS
    tried = []
    for spread in SPREADS:
        scores = np.zeros(examples.guesses.shape)
        for fold in np.unique(folds):
            left_out = examples.only(folds == fold)
            head = _fit(examples.only(folds != fold), spread)
            scores[folds == fold] = head.scores(left_out.descriptions, left_out.guesses)
        tried.append((examples.loss(scores), spread, scores))
    _, spread, scores = min(tried, key=lambda one: one[0])
    return _fit(examples, spread), scores


def _fit(examples: Examples, spread: float) -> Head:
    """Multinomial logistic regression, with a normal prior on each parameter around the first guess."""
    from scipy.optimize import minimize  # slow to load, and only a worker needs it

    weights, count = examples.weights, examples.guesses.shape[1]
    # Both are centred, so that the biases alone account for how common each answer is.
    centre, usual = (np.average(one, 0, weights) for one in (examples.descriptions, examples.guesses))
    rows = np.column_stack([(examples.descriptions - centre) * spread, np.full(len(weights), BIAS_SPREAD)])
    departures, wanted = (examples.guesses - usual) * TRUST_SPREAD, np.eye(count)[examples.answers]

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        logs = _log_chances(examples.guesses + values[0] * departures + rows @ values[1:].reshape(-1, count))
        errors = (np.exp(logs) - wanted) * weights[:, None]
        slopes = np.append((errors * departures).sum(), rows.T @ errors)
        return values @ values / 2 - weights @ (logs * wanted).sum(axis=1), slopes + values

    found = minimize(cost, np.zeros(1 + rows.shape[1] * count), jac=True, method="L-BFGS-B", tol=1e-6).x
    extra_trust, learnt = found[0] * TRUST_SPREAD, found[1:].reshape(-1, count)
    matrix = learnt[:-1].T * spread
    biases = learnt[-1] * BIAS_SPREAD - matrix @ centre - extra_trust * usual
    return Head(float(1 + extra_trust), matrix, biases)


def _log_chances(scores: np.ndarray) -> np.ndarray:
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True))
