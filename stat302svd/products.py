"""Matrix products through SciPy's BLAS.

NumPy and SciPy each bring a BLAS with its own threads, and taking turns between the two can be
ten times slower than using one. The solvers are SciPy's, so the products around them are too.
"""

import numpy as np
from scipy.linalg import blas

CACHE = 3_000_000  # about how many numbers a processor keeps to hand


def for_blas(A: np.ndarray) -> tuple[np.ndarray, bool]:
    """BLAS reads by columns: give it A or Aᵀ, whichever needs no copy, and say if it is Aᵀ."""
    return (A, False) if A.flags.f_contiguous else (A.T, True)


def times(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """A @ B. A thin result, such as scores, is quickest to make by columns; any other by rows."""
    thin = B.shape[1] <= A.shape[1]
    left, right = (A, B) if thin else (B.T, A.T)
    (a, flip_a), (b, flip_b) = for_blas(left), for_blas(right)
    shape = len(left), right.shape[1]
    cleared = shape[0] * shape[1] < CACHE  # within the cache, NumPy clears faster than BLAS
    out = np.zeros(shape, order="F") if cleared else np.empty(shape, order="F")
    blas.dgemm(1, a, b, cleared, out, trans_a=flip_a, trans_b=flip_b, overwrite_c=True)
    return out if thin else out.T


def without(A: np.ndarray, V: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What is left of A once the directions V are taken out of its rows, and the scores A V."""
    (a, flipped), scores = for_blas(A), times(A, V)
    if flipped:
        return blas.dgemm(-1, V, scores, 1, a, trans_b=True).T, scores
    return blas.dgemm(-1, scores, V, 1, a, trans_b=True), scores


def gram(A: np.ndarray) -> np.ndarray:
    """The lower triangle of AᵀA."""
    a, flipped = for_blas(A)
    return blas.dsyrk(1, a, trans=not flipped, lower=True)


def there_and_back(A: np.ndarray, v: np.ndarray, upwards: bool) -> tuple[np.ndarray, np.ndarray]:
    """A v and Aᵀ(A v), in the precision of A.

    Fetching a large A from memory is most of the cost. If it is stored by rows, each band of rows
    is used twice while it is to hand. Going `upwards` by turns starts on the bands read last.
    """
    a, flipped = for_blas(A)
    if flipped and A.nbytes > 8 * CACHE:
        there, back = np.empty(len(A)), np.zeros(len(v))
        height = 1 + CACHE // 5 // len(v)
        for top in range(0, len(A), height)[:: -1 if upwards else 1]:
            there[top : top + height], part = there_and_back(A[top : top + height], v, upwards)
            back += part
        return there, back
    gemv = blas.dgemv if A.dtype == float else blas.sgemv
    there = gemv(1, a, v, trans=flipped)
    return there, gemv(1, a, there, trans=not flipped).astype(float, copy=False)


def column_means(X: np.ndarray) -> np.ndarray:
    a, flipped = for_blas(X)
    return blas.dgemv(1, a, np.full(len(X), 1 / len(X)), trans=not flipped)


def sum_of_squares(A: np.ndarray) -> float:
    flat = A.ravel(order="K")
    return blas.ddot(flat, flat)
