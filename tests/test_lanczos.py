"""The Lanczos search and its check, on diagonal matrices, whose eigenvalues are plain to see."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stat302svd.lanczos import Search, lanczos, steps_needed

TAIL = 2.9 / np.arange(1, 297)


def search_of(squares, start=None):
    start = np.ones(len(squares)) if start is None else start
    return Search(start, squares.sum(), (len(squares), len(squares)))


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize(
    ("hidden", "found"),
    [(5, 0), (4, 0), (4 - 1e-9, 0), (3.5, 0), (3 + 1e-8, 0), (2.95, 3), (0, 3)],
)
def test_a_value_that_the_search_cannot_see_is_noticed(hidden, found, rough):
    squares = np.concatenate([[5, 4, 3, hidden], TAIL])
    search = search_of(squares, start=1.0 * (np.arange(300) != 3))
    single = (lambda v: squares.astype(np.float32) * v) if rough else None
    assert lanczos(search, 3, 999, lambda v: squares * v, single) == found


def test_the_check_is_right_at_every_stage_of_the_search():
    """Part of a missed vector may already be in the basis, where only the link reveals it."""
    squares = np.concatenate([[5, 4, 3, 3.3], TAIL])
    search = search_of(squares, start=np.where(np.arange(300) == 3, 1e-6, 1))
    verdicts = []
    for steps in range(2, 40):
        search.grow(lambda v: squares * v, steps)
        verdicts.append(search.none_missed(lambda v: squares * v, 3.1))
        assert verdicts[-1] == (np.sum(search.squares > 3.1) == 3)
    assert set(verdicts) == {False, True}


@pytest.mark.parametrize("squares", [np.r_[4, 3, 2, np.zeros(57)], 0.01 ** np.arange(60)])
def test_the_basis_stays_orthonormal_when_only_rounding_is_new(squares):
    V = np.linalg.qr(np.random.default_rng(1).standard_normal((60, 60))).Q
    G, search = V * squares @ V.T, search_of(squares)
    search.grow(lambda v: G @ v, 30)
    assert_allclose(search.Q.T @ search.Q, np.eye(31), atol=1e-12)


def test_values_near_rounding_are_left_for_a_second_search():
    squares = np.concatenate([[1, 1e-3, 1e-7, 1e-9], np.zeros(96)])
    assert lanczos(search_of(squares), 4, 999, lambda v: squares * v) == 3


def test_the_basis_stays_orthonormal_when_nothing_is_new():
    squares = np.repeat([4.0, 1.0, 0.0], 20)
    search = search_of(squares)
    search.grow(lambda v: squares * v, 30)
    assert_allclose(search.Q.T @ search.Q, np.eye(31), atol=1e-12)
    assert_allclose(search.squares[:3], 4)


@pytest.mark.parametrize("k", [2, 6, 20])
def test_a_photo_like_spectrum_takes_about_the_steps_that_are_budgeted(k):
    squares, products = 1 / np.arange(1, 1001) ** 2, []
    assert lanczos(search_of(squares), k, 999, lambda v: products.append(v) or squares * v) == k
    assert len(products) < 1.2 * steps_needed(k)


@pytest.mark.parametrize(("signals", "found"), [(0, 0), (2, 0), (8, 8)])
def test_it_gives_up_early_on_noise_but_not_on_signals_above_noise(signals, found):
    squares = np.concatenate([np.linspace(4, 2, signals), np.linspace(1, 0, 1000)])
    search = search_of(squares)
    assert lanczos(search, 8, 50, lambda v: squares * v) == found
    assert search.steps < 40
