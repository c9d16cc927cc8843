"""Every route keeps the accuracy contract, on the spectra that break fast methods."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from stat302svd import decompose, lanczos, load, products, svd, svd_approx

R_SVD = json.loads((Path(__file__).parent / "oracle" / "small_svd.json").read_text())


def with_spectrum(d, rows):
    rng = np.random.default_rng(1)
    U, V = (np.linalg.qr(rng.standard_normal((size, len(d)))).Q for size in (rows, len(d)))
    return U * d @ V.T


def spectrum(*head, tail):
    return lambda n, p: with_spectrum(np.append(head, tail / np.arange(1, p + 1))[:p], n)


def noise(n, p):
    return np.random.default_rng(2).standard_normal((n, p))


KINDS = {
    "smooth": spectrum(tail=1),
    "flat": noise,
    "repeated": spectrum(9, 5, 5, 5, 5, 4, 4, 3, tail=2),
    "repeated in blocks": lambda n, p: np.kron(np.eye(4), noise(n // 4, p // 4).cumsum(axis=0)),
    "clustered": spectrum(*(1 + 1e-9 * np.arange(12)), tail=0.9),
    "all equal": lambda n, p: np.eye(n, p),
    "rank 3": spectrum(3, 2, 1, tail=0),
    "constant": lambda n, p: np.full((n, p), 14.62),
    "one entry": lambda n, p: np.pad([[1.0]], [(0, n - 1), (0, p - 1)]),
    "steep": lambda n, p: with_spectrum(0.1 ** np.arange(p), n),
    "sloping past rounding": lambda n, p: with_spectrum(np.logspace(0, -18, p), n),
    "at the bar": spectrum(1, *np.linspace(2e-5, 9e-6, 9), tail=0),
    "one giant": spectrum(1e8, tail=1),
    "huge offset": lambda n, p: 1e6 + noise(n, p),
    "mixed units": lambda n, p: noise(n, p) * np.logspace(-9, 9, p),
    "repeated column": lambda n, p: noise(n, p)[:, [0, *range(p - 1)]],
    "zeros": lambda n, p: np.zeros((n, p)),
}


def assert_contract(X, k, unit=1.0):
    truth, size = np.linalg.svd(X, compute_uv=False), np.linalg.norm(X)
    U, d, Vt = svd(X * unit, k)
    assert_allclose(d / unit, truth[:k], rtol=0, atol=1e-10 * truth[0])
    assert_allclose(U.T @ U, np.eye(k), rtol=0, atol=1e-8)
    assert_allclose(Vt @ Vt.T, np.eye(k), rtol=0, atol=1e-8)
    assert (np.diff(d) <= 0).all()
    assert_allclose(Vt.max(axis=1), np.abs(Vt).max(axis=1), rtol=1e-7)
    for approximation in (U * d @ Vt, svd_approx(X * unit, k)):
        error = np.linalg.norm(X - approximation / unit)
        assert abs(error - np.linalg.norm(truth[k:])) <= 1e-9 * size
    for first, again in zip((U, d, Vt), svd(X * unit, k), strict=True):
        assert_array_equal(first, again)


@pytest.fixture(params=["by shape", "Lanczos on A", "Lanczos on A in bands", "Lanczos on Gram"])
def route(request, monkeypatch):
    """Send a small matrix down the routes of a large one."""
    if request.param == "by shape":
        return
    for module in (decompose, lanczos):
        monkeypatch.setattr(module, "steps_needed", lambda *_: 0)
    if request.param.endswith("bands"):
        for module in (decompose, products):
            monkeypatch.setattr(module, "CACHE", 5000)
    if request.param.endswith("Gram"):
        monkeypatch.setattr(decompose, "by_lanczos", lambda *_: None)


@pytest.mark.parametrize("kind", KINDS)
def test_truncated_routes(kind, route):
    X = KINDS[kind](140, 100)
    for k in (1, 4, 6, 15):
        assert_contract(X, k)
        assert_contract(X.T.copy(), k)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", [(12, 8), (80, 80), (3000, 20)])
def test_many_terms_and_all_singular_values(kind, shape):
    X = KINDS[kind](*shape)
    truth = np.linalg.svd(X, compute_uv=False)
    for A in (X, X.T, np.asfortranarray(X), X[::-1]):
        assert_allclose(decompose.singular_values(A), truth, rtol=0, atol=1e-10 * truth[0])
        assert_contract(A, shape[1] // 2)
        assert_contract(A, shape[1])


@pytest.mark.parametrize("unit", [1e-290, 1e-160, 1e-45, 1e-17, 1e6, 1e45, 1e160, 1e290])
def test_units_do_not_matter(unit, route):
    X = KINDS["one giant"](140, 100)
    assert_contract(X, 5, unit)
    truth = np.linalg.svd(X, compute_uv=False)
    assert_allclose(decompose.singular_values(X * unit) / unit, truth, atol=1e-10 * truth[0])


def test_long_sums_of_equal_terms():
    X = np.tile([0.1, 14.62, 1 / 3], (200_000, 1))
    X[0, 0] += 0.15
    assert_contract(X, 2)
    truth = np.linalg.svd(X, compute_uv=False)
    assert_allclose(decompose.singular_values(X), truth, rtol=0, atol=1e-10 * truth[0])


def test_a_tight_cluster_far_below_the_first_value(route):
    rng = np.random.default_rng(4)
    for _ in range(25):
        cluster = 2e-4 * (1 + rng.choice([1e-7, 1e-6, 1e-5]) * rng.random(rng.integers(3, 5)))
        assert_contract(with_spectrum(np.r_[1, cluster, np.zeros(100)][:100], 120), 9)


def test_large_values_that_are_found_late(route):
    """In a sparse matrix, a search can all but settle on small values before it meets the rest."""
    rng = np.random.default_rng(5)
    for _ in range(60):
        d = np.r_[1, 2e-4, 2e-8 / np.arange(1, 90) ** 0.1]
        X = np.zeros((245, 91))
        X[rng.permutation(245)[:91], np.arange(91)] = rng.permutation(d)
        assert_contract(X, 2)


def test_a_symmetric_photo():
    tile = load("camera")[::4, ::4]
    X = np.block([[tile, tile[:, ::-1]], [-tile[::-1], tile[::-1, ::-1]]])  # each σ twice
    for k in (3, 20, 150):
        assert_contract(X, k)


@pytest.mark.parametrize("spread", [0, 3e-10, 1e-8, 1e-6])
def test_repeats_at_random(spread, route):
    rng = np.random.default_rng(3)
    for _ in range(40):
        levels = np.sort(rng.uniform(1, 9, 4))[::-1] ** rng.choice([1, 6])
        head = np.repeat(levels, rng.integers(1, rng.integers(2, 6), 4))
        head *= 1 + spread * rng.random(len(head))
        tail = rng.choice([0, 1e-12, 0.9]) * head.min() / np.arange(1, 101) ** rng.choice([0.3, 1])
        d = np.append(head, tail)[:100]
        # A diagonal matrix leaves no rounding errors for a hidden repeat to grow from.
        X = with_spectrum(d, 120) if rng.random() < 0.5 else np.diag(rng.permutation(d))
        assert_contract(X, int(rng.integers(1, 12)))


@pytest.mark.parametrize("name", ["camera", "gravel"])
@pytest.mark.parametrize("k", [2, 5, 9])
def test_a_photo_matches_lapack_entry_by_entry(name, k, route):
    X = load(name)[:, :450]
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    best = U[:, :k] * d[:k] @ Vt[:k]
    assert_allclose(svd_approx(X, k), best, rtol=0, atol=3e-8)
    U, d, Vt = svd(X, k)
    assert_allclose(U * d @ Vt, best, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", R_SVD)
def test_agrees_with_r(name):
    r = R_SVD[name]
    U, d, Vt = svd(r["matrix"])
    assert_allclose(d, r["d"], atol=1e-8)
    flip = np.sign(np.sum(Vt.T * r["v"], axis=0))
    for ours, theirs in [(U, r["u"]), (Vt.T, r["v"])]:
        assert_allclose((ours * flip)[:, : r["rank"]], np.array(theirs)[:, : r["rank"]], atol=1e-8)


@pytest.mark.parametrize("shape", [(140, 100), (100, 140)])
def test_k_terms_are_the_first_k_of_all(shape, route):
    X = noise(*shape).cumsum(axis=0)
    U, d, Vt = svd(X)
    for ours, full in zip(svd(X, 5), (U[:, :5], d[:5], Vt[:5]), strict=True):
        assert_allclose(ours, full, atol=1e-8)


@pytest.mark.parametrize("nudge", [-1e-14, 0, 1e-14])
def test_a_tie_goes_to_the_first(nudge):
    assert_allclose(svd([[-1, 1 + nudge]])[2], [[0.5**0.5, -(0.5**0.5)]])


@pytest.mark.parametrize("kind", ["flat", "steep", "smooth", "repeated", "all equal"])
@pytest.mark.parametrize("k", [5, 30, 100])
def test_memory_stays_under_four_times_the_input(kind, k):
    X = KINDS[kind](400, 400)
    tracemalloc.start()
    svd_approx(X, k)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * X.nbytes


@pytest.mark.parametrize("order", "CF")
def test_products_in_parts_and_either_layout(order, monkeypatch):
    monkeypatch.setattr(products, "CACHE", 60)
    A, v = np.asarray(noise(9, 12), order=order), np.arange(12.0)
    for upwards in (False, True):
        there, back = products.there_and_back(A, v, upwards)
        assert_allclose(there, A @ v)
        assert_allclose(back, A.T @ A @ v)
    for B in (noise(12, 2), noise(12, 20), noise(20, 12).T):
        assert_allclose(products.times(A, B), A @ B)
