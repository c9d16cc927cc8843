"""Compute an SVD: choose a route by shape and rank, and fix the signs.

The right singular vectors of a tall matrix A are the eigenvectors of its small Gram matrix AᵀA,
whose eigenvalues are σ². A wide matrix is transposed first. There are three routes:

1. LAPACK's SVD of A, for a small matrix, or when no `k` is given.
2. Gram: form AᵀA, and find its leading eigenvectors.
3. Lanczos: for a few terms of a large matrix, only multiply vectors by A and Aᵀ.

Squaring loses a σ far below σ₁ in rounding, so routes 2 and 3 keep only what they can vouch for
and look for the rest in what is left of A. Lanczos can overlook a repeated σ, so its answer is
checked, and the Gram route and LAPACK's eigensolver take over if the check fails.

On every route, σ is within 1e-10·σ₁ of LAPACK's, the error of the approximation is within
1e-9·‖A‖ of the least possible, and the vectors are orthonormal to 1e-8.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy import linalg
from scipy.linalg import blas

from .eigen import Pairs, count_sure, eigen
from .lanczos import Search, lanczos, random_vector, steps_needed
from .matrix import as_matrix, check_rank
from .products import CACHE, gram, sum_of_squares, there_and_back, times, without

type Terms = tuple[np.ndarray, np.ndarray, np.ndarray]  # U, d, Vt
type Scored = tuple[np.ndarray, np.ndarray, np.ndarray]  # d, V, A V


def svd(X: Any, k: int | None = None) -> Terms:
    """The reduced singular value decomposition X = U diag(d) Vt, or its first `k` terms.

    Signs are fixed: in each row of `Vt` the entry of largest size is positive, and a tie goes to
    the first. The vectors of a zero or repeated singular value are not unique.

    Parameters
    ----------
    X : array, list of rows or DataFrame
        n rows and p columns of numbers. Text and date columns are left out.
    k : int, optional
        How many terms, from 1 to min(n, p). All of them by default; a few are much quicker.

    Returns
    -------
    U, d, Vt : arrays
        Of shapes (n, k), (k,) and (k, p), with the largest singular value first.

    Examples
    --------
    >>> U, d, Vt = svd([[3, 0], [4, 5]])
    >>> d.round(3)
    array([6.708, 2.236])
    >>> Vt.round(3)
    array([[ 0.707,  0.707],
           [ 0.707, -0.707]])
    """
    matrix = as_matrix(X)
    k = None if k is None else check_terms(k, matrix.values)
    return decompose(matrix.values, k, matrix.energy)


def check_terms(k: Any, values: np.ndarray) -> int:
    (n, p), limit = values.shape, min(values.shape)
    return check_rank(k, limit, why=f"A {n} × {p} matrix has rank at most {limit}.")


def decompose(values: np.ndarray, k: int | None = None, energy: float | None = None) -> Terms:
    """`svd`, for a float array and a `k` that are already checked. `energy` is Σx², if known."""
    if k is None or is_small(values):
        U, d, Vt = np.linalg.svd(values, full_matrices=False)
        flip = signs(Vt[:k].T)
        return U[:, :k] * flip, d[:k], Vt[:k] * flip[:, None]
    A, unit, energy = tall_and_tame(values, energy)
    d, V, scores = leading_terms(A, k, energy)
    U = left_vectors(scores, d)
    U, V = (U, V) if is_tall(values) else (V, U)
    flip = signs(V)
    U *= flip
    V *= flip
    return U, d * unit, V.T


def approximate(values: np.ndarray, k: int, energy: float) -> np.ndarray:
    """The sum of the first `k` terms. It is the projection A V Vᵀ, so it needs no U or signs."""
    if is_small(values):
        U, d, Vt = np.linalg.svd(values, full_matrices=False)
        return U[:, :k] * d[:k] @ Vt[:k]
    A, unit, energy = tall_and_tame(values, energy)
    _, V, scores = leading_terms(A, k, energy, projection=True)
    return times(scores, V.T * unit) if is_tall(values) else times(V * unit, scores.T)


def singular_values(values: np.ndarray, energy: float | None = None) -> np.ndarray:
    """Every singular value of a checked array, largest first."""
    if is_small(values):
        return np.linalg.svd(values, compute_uv=False)
    A, unit, _ = tall_and_tame(values, energy)
    squares, vectors = eigen(gram(A))
    sure, p = count_sure(squares, len(A)), len(squares)
    if sure < p:
        # The small σ are measured again with the large ones out of the way: keep the small ones'
        # directions or take away the large ones', whichever are fewer.
        rest = times(A, vectors(sure, p)) if sure > p / 2 else without(A, vectors(0, sure))[0]
        small = linalg.eigvalsh(gram(rest), driver="ev", check_finite=False)
        squares[sure:] = np.maximum(small[sure - p :], 0)
    return np.sqrt(np.sort(squares)[::-1]) * unit


def signs(V: np.ndarray) -> np.ndarray:
    """For each column, the sign of the first entry that is largest in size, to rounding."""
    size = np.abs(V)
    first = np.argmax(size >= (1 - 1e-8) * size.max(axis=0), axis=0)
    return np.sign(V[first, np.arange(len(first))])


def is_small(values: np.ndarray) -> bool:
    return values.size * min(values.shape) < 200_000 or min(values.shape) == 1


def is_tall(values: np.ndarray) -> bool:
    return values.shape[0] >= values.shape[1]


def tall_and_tame(values: np.ndarray, energy: float | None) -> tuple[np.ndarray, float, float]:
    """A tall A whose squares neither overflow nor underflow, its unit, and its sum of squares."""
    values = values if values.flags.forc else np.ascontiguousarray(values)
    A = values if is_tall(values) else values.T
    energy = energy or sum_of_squares(A)
    if 1e-100 < energy < 1e100:
        return A, 1.0, energy
    unit = np.abs(A).max() or 1.0
    A = A / unit
    return A, unit, sum_of_squares(A)


def leading_terms(A: np.ndarray, k: int, energy: float, projection: bool = False) -> Scored:
    """The first `k` singular values of a tall matrix, their right vectors V, and A V.

    `projection` says that only A V Vᵀ will be used.
    """
    d, V, scores = by_lanczos(A, k, energy, projection) or by_gram(A, k)
    if len(d) == k:
        return d, V, scores
    while wanted := k - len(d):
        # Take away the terms found so far, and the smaller ones stand out.
        rest, scores = without(A, V)
        if np.sqrt(energy := sum_of_squares(rest)) < 1e-13 * d[0]:  # only rounding: any vectors do
            more, W, AW = np.zeros(wanted), np.eye(len(V), wanted), np.zeros((len(A), wanted))
        else:
            more, W, AW = by_lanczos(rest, wanted, energy, projection) or by_gram(rest, wanted)
        del rest  # as large as A
        d, V, scores = np.append(d, more), orthonormal(np.hstack([V, W])), np.hstack([scores, AW])
    order = np.argsort(-d, kind="stable")
    return d[order], V[:, order], scores[:, order]


def by_lanczos(A: np.ndarray, k: int, energy: float, projection: bool = False) -> Scored | None:
    """Up to `k` terms, from products with A alone; None if the Gram route is quicker or surer."""
    # Forming AᵀA costs about this many products: more of them if A fits in the cache.
    budget = A.shape[1] // (11 if A.size < CACHE else 20)
    if not energy or budget < steps_needed(k):
        return None
    B = A if A.flags.c_contiguous or A.size < CACHE else A.T  # large is quicker stored by rows
    single = cache(lambda: B.astype(np.float32))
    images: list[np.ndarray] = []  # B v for each v, so that B V needs no further pass over B

    def multiply(v: np.ndarray, M: np.ndarray = B) -> np.ndarray:
        there, back = there_and_back(M, v, upwards=len(images) % 2 == 1)
        images.append(there)
        return back

    rows = B[:: len(B) // 32]  # a mix of a few rows already leans towards the leading vectors
    search = Search(np.einsum("i,ij", random_vector(len(rows), seed=0), rows), energy, B.shape)
    in_range = 1e-20 < energy < 1e30  # of single precision
    rough = (lambda v: multiply(v, single())) if projection and in_range else None
    if not (k := lanczos(search, k, budget, multiply, rough)):
        return None
    d, W = np.sqrt(search.squares[:k]), search.vectors(k)
    BW = times(np.array(images[: search.steps]).T, search.mix[:, :k])
    return (d, W, BW) if B is A else (d, left_vectors(BW, d), W * d)


def by_gram(A: np.ndarray, k: int) -> Scored:
    """Up to `k` terms: those that stand clear of the rounding in AᵀA."""
    squares, V = gram_pairs(gram(A), k, len(A))
    return np.sqrt(squares), V, times(A, V)


def gram_pairs(G: np.ndarray, k: int, rows: int) -> Pairs:
    """Up to `k` eigenpairs of G = AᵀA, where A has this many `rows`."""
    p, budget = len(G), len(G) // 2 - 40  # what LAPACK's eigensolver costs, in products
    if G.trace() and budget >= steps_needed(k):
        search = Search(np.zeros(p), G.trace(), (rows, p))
        if sure := lanczos(search, k, budget, lambda v: blas.dsymv(1, G, v, lower=True)):
            return search.squares[:sure], search.vectors(sure)
        del search  # its basis can be half the size of G
    squares, vectors = eigen(G)
    sure = count_sure(squares[:k], rows)
    return squares[:sure], vectors(0, sure)


def left_vectors(scores: np.ndarray, d: np.ndarray) -> np.ndarray:
    """U = A V / d. Dividing by a small σ magnifies rounding, which is then straightened out."""
    if d[-1] <= 1e-10 * d[0]:
        return orthonormal(scores)
    U = np.divide(scores, d, out=scores)
    if d[-1] > 1e-3 * np.sqrt(1 + len(U) / 10_000) * d[0]:
        return U
    R = linalg.cholesky(gram(U), lower=True).T
    return blas.dtrsm(1, R, U.T, trans_a=True, overwrite_b=True).T


def orthonormal(B: np.ndarray) -> np.ndarray:
    """Each column made a unit vector at right angles to those before it."""
    Q, R = linalg.qr(B, mode="economic", check_finite=False)
    Q *= np.copysign(1, R.diagonal())
    return Q
