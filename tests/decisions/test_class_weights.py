import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_ecoc._decisions.class_weights import grid_offsets, sweep_offsets
from sklearn_ecoc._decisions.swept_metrics import SummedF1, SummedGain

COSTS = np.array([[0.0, 1, 10], [1, 0, 1], [10, 1, 0]])


def hits(y):
    return SummedGain(np.eye(y.max() + 1)[y])


def problem(seed, k):
    """Scores with repeated rows, and some classes ruled out."""
    rng = np.random.default_rng(seed)
    y = np.r_[np.arange(k), rng.integers(k, size=20)]
    scores = rng.normal(size=(15, k))[rng.integers(15, size=len(y))]
    scores[rng.random(scores.shape) < 0.2] = -np.inf
    return scores, y, rng.integers(1, 4, len(y)).astype(float), rng


def thresholds(gaps):
    gaps = np.unique(gaps[np.isfinite(gaps)])
    return np.r_[
        gaps[:1] - 1, (gaps[1:] + gaps[:-1]) / 2, gaps[-1:] + 1, [0][len(gaps) :]
    ]


def macro_f1(y, predicted, weights):
    return np.mean(
        [
            2 * (weights @ (true & said)) / (weights @ true + weights @ said)
            for true, said in ((y == j, predicted == j) for j in np.unique(y))
        ]
    )


@given(st.integers(0, 10**6), st.integers(2, 4), st.booleans())
def test_no_single_offset_can_do_better_by_brute_force(seed, k, uses_f1):
    scores, y, weights, rng = problem(seed, k)
    costs = rng.integers(-3, 3, (k, k)).astype(float)
    shares = weights[:, None] * np.eye(k)[y]
    metric = SummedF1(shares) if uses_f1 else SummedGain(-shares @ costs)
    offsets = sweep_offsets(scores, y, weights, metric)

    def value(offsets):
        predicted = (scores + offsets).argmax(axis=1)
        if uses_f1:
            return macro_f1(y, predicted, weights)
        return -costs[y, predicted] @ weights

    totals = np.bincount(y, weights)
    assert 0 in offsets[totals == totals.max()]
    rivals = [np.zeros(k), *(100 * np.eye(k))]
    for j in range(k):
        lead = np.delete(scores + offsets, j, axis=1).max(axis=1)
        rows = np.isfinite(scores[:, j])
        for offset in thresholds(lead[rows] - scores[rows, j]):
            rivals.append(np.where(np.arange(k) == j, offset, offsets))
    assert value(offsets) >= max(map(value, rivals)) - 1e-9


def test_no_single_offset_can_do_better_among_many_classes_and_rows():
    rng = np.random.default_rng(0)
    y = rng.integers(10, size=1500)
    scores = rng.normal(size=(1500, 10)) + np.eye(10)[y] + 2 * rng.normal(size=10)
    shifted = scores + sweep_offsets(scores, y, np.ones(1500), hits(y))
    for j in range(10):
        others = np.where(np.arange(10) == j, -np.inf, shifted)
        gaps = others.max(axis=1) - shifted[:, j]
        predicted = np.where(gaps < thresholds(gaps)[:, None], j, others.argmax(axis=1))
        assert (predicted == y).sum(axis=1).max() == (shifted.argmax(axis=1) == y).sum()


def three_normals(seed, spacing, n=300):
    """Log likelihoods of classes of equal size."""
    y = np.arange(n) % 3
    x = spacing * y + np.random.default_rng(seed).normal(size=n)
    return -((x[:, None] - spacing * np.arange(3)) ** 2) / 2, y


def by_sweep(scores, y, costs):
    offsets = sweep_offsets(scores, y, np.ones(len(y)), SummedGain(-costs[y]))
    return (scores + offsets).argmax(axis=1)


def by_grid(scores, y, costs):
    offsets = grid_offsets(scores, y, np.ones(len(y)), lambda p: -costs[y, p].mean())
    return (scores + offsets).argmax(axis=1)


@pytest.mark.parametrize("predict", [by_sweep, by_grid])
@pytest.mark.parametrize("spacing", [0.01, 1])
@pytest.mark.parametrize("seed", range(3))
def test_neither_names_nor_scale_matter_and_a_constant_guess_is_matched(
    predict, spacing, seed
):
    scores, y = three_normals(seed, spacing)
    expected = predict(scores, y, COSTS)
    assert COSTS[y, expected].mean() <= 2 / 3
    for factor in (1e-6, 1e8):
        assert_array_equal(predict(factor * scores, y, COSTS), expected)
    for old in map(np.array, ([1, 0, 2], [2, 0, 1], [2, 1, 0])):
        renamed = predict(scores[:, old], np.argsort(old)[y], COSTS[np.ix_(old, old)])
        assert_array_equal(old[renamed], expected)


@pytest.mark.parametrize("predict", [by_sweep, by_grid])
def test_a_few_huge_scores_do_not_blur_the_others(predict):
    scores, y = three_normals(0, 1)
    plain = COSTS[y, predict(scores, y, COSTS)]
    scores[:3] = -1e8 * (1 - np.eye(3))
    assert COSTS[y, predict(scores, y, COSTS)].sum() <= plain.sum()


def test_an_offset_beyond_all_gaps_follows_the_scale_of_the_scores():
    scores, y = np.array([[3.0, 0], [2, 0], [1, 0]]), np.array([1, 0, 0])
    metric = SummedGain(-np.array([[0.0, 1], [9, 0]])[y])
    offsets = sweep_offsets(scores, y, np.ones(3), metric)
    assert offsets[1] > 3
    assert_allclose(sweep_offsets(scores / 1e6, y, np.ones(3), metric), offsets / 1e6)


def test_the_offset_is_the_middle_of_the_best_interval():
    scores = np.array([[9.0, 0], [8, 0], [6, 0], [2, 0], [1, 0]])
    y = np.array([0, 0, 0, 1, 1])
    assert_allclose(sweep_offsets(scores, y, np.ones(5), hits(y)), [0, 4])


def test_equal_weights_stay_unless_they_are_beaten():
    scores = np.array([[9.0, 0], [8, 0], [0, 1]])
    y = np.array([0, 0, 1])
    assert_array_equal(sweep_offsets(scores, y, np.ones(3), hits(y)), 0)


def test_gaps_that_differ_by_rounding_are_not_split():
    scores = np.array([[0.1 + 0.2, 0], [0.1 + 0.2, 0], [0.3, 0]])
    y = np.array([0, 0, 1])
    assert_array_equal(sweep_offsets(scores, y, np.ones(3), hits(y)), 0)


@pytest.mark.parametrize("n", [50, 3000])
def test_the_grid_finds_the_best_threshold_of_a_smooth_metric(n):
    rng = np.random.default_rng(0)
    y = (rng.random(n) < 0.4).astype(int)
    scores = np.column_stack([np.full(n, 3.0), rng.normal(size=n) + 2 * y])

    def accuracy(predicted):
        return np.mean(predicted == y)

    offsets = grid_offsets(scores, y, np.ones(n), accuracy)
    best = max(accuracy(scores[:, 1] >= t) for t in scores[:, 1])
    assert accuracy((scores + offsets).argmax(axis=1)) == pytest.approx(best, abs=1e-3)
