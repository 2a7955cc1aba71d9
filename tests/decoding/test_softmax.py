import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime, minimize
from scipy.special import log_softmax

from sklearn_ecoc.codes import make_code
from sklearn_ecoc.codes._code import Code
from sklearn_ecoc.decoding import _softmax
from sklearn_ecoc.decoding._softmax import (
    fit_softmax,
    gradient,
    objective,
    pick_candidates,
)
from sklearn_ecoc.decoding._summaries import margin_summaries

K = 6
USUAL = np.array([0.5, 2.0, 1.0])


def problem(seed):
    """Three summaries, of which the last speaks against the true class."""
    rng = np.random.default_rng(seed)
    y, weights = rng.integers(K, size=40), rng.uniform(0.5, 2, 40)
    summaries = rng.normal(size=(3, 40, K)) + np.multiply.outer(
        [2, 1, -1], np.eye(K)[y]
    )

    def loss(parameters):
        logs = log_softmax(
            np.tensordot(parameters[:3], summaries, 1) + parameters[3:], axis=1
        )
        moves = parameters - np.r_[USUAL, np.zeros(K)]
        return moves @ moves / 2 - weights @ logs[np.arange(40), y]

    return (
        pick_candidates(summaries, y, weights, np.arange(K), 40 * len(USUAL), USUAL),
        loss,
        rng,
    )


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_the_gradient_matches_finite_differences(seed):
    rows, loss, rng = problem(seed)
    at = rng.normal(size=3 + K)
    value, chances = objective(rows, at[:3], at[3:])
    assert value == pytest.approx(loss(at))
    found = np.concatenate(gradient(rows, chances, at[:3], at[3:]))
    assert_allclose(found, approx_fprime(at, loss), atol=1e-4)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_the_fit_matches_a_general_optimiser_and_keeps_slopes_positive(seed):
    rows, loss, _ = problem(seed)
    bounds = [(0, None)] * 3 + [(None, None)] * K
    best = minimize(loss, np.zeros(3 + K), bounds=bounds, tol=1e-13)
    slopes, biases = fit_softmax(rows, K)
    assert slopes.min() > 0
    assert_allclose(np.r_[slopes, biases], best.x, atol=1e-3)


def test_where_memory_is_short_a_row_keeps_its_own_class_and_nearest_rivals(
    monkeypatch,
):
    monkeypatch.setattr(_softmax, "_MAX_SUMMARIES", 1)
    summaries, y = np.tile(np.arange(40.0), (1, 3, 1)), np.array([0, 30, 39])
    rows = pick_candidates(summaries, y, np.ones(3), np.arange(39), 3, np.ones(1))
    assert_array_equal(rows.classes[:, 0], [0, 30])
    assert_array_equal(np.sort(rows.classes), [[0, *range(24, 39)], range(23, 39)])


def test_the_summaries_of_margins_worked_by_hand():
    # The classes have z = (2, -1), (-2, 0) and (1, 0).
    code = Code(np.array([[1, 1, 0], [-1, 0, 1], [0, -1, -1]]))
    found = margin_summaries(np.array([[2.0, -1, 0]]), code)[:, 0]
    expected = [[-0.762, -0.964, 0], [-0.707, -1, 0], [-0.422, -1.208, 0.992]]
    assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("name", ["ovo", "ovr", "ordered_ovr", "sparse"])
def test_the_summaries_of_margins_follow_their_definition(name):
    code = make_code(name, 5, random_state=0)
    margins = np.random.default_rng(0).normal(0, 2, (7, code.shape[1]))
    summaries = margin_summaries(margins, Code(code))
    for j, word in enumerate(code):
        z = (margins * word)[:, word != 0]
        expected = [
            np.tanh(z.min(axis=1)),
            -np.sqrt(np.maximum(0, -z).mean(axis=1)),
            -np.log(np.logaddexp(0, -3 * z).mean(axis=1) + 1e-6),
        ]
        assert_allclose(summaries[:, :, j], expected)
