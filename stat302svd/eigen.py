"""Eigenpairs of a Gram matrix AᵀA, from LAPACK, and how far they can be trusted."""

from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

type Pairs = tuple[np.ndarray, np.ndarray]  # values, largest first, and their vectors as columns


def count_sure(squares: np.ndarray, rows: int, least: float = 0) -> int:
    """How many of these eigenvalues of AᵀA give σ to 1e-10·σ₁.

    Rounding moves each by about 1e-16·σ₁², so it moves σ = 1e-5·σ₁ by about 1e-11·σ₁.
    Longer sums round more, so the bar rises with the number of rows. `least` sets a floor for it.
    """
    bar = max(1e-10 * (1 + rows / 1000), least) * squares[0]
    return int(np.count_nonzero(squares >= bar))


def eigen(G: np.ndarray) -> tuple[np.ndarray, Callable[[int, int], np.ndarray]]:
    """Every eigenvalue of G, largest first, and a function that gives a range of eigenvectors.

    These are the steps of `eigh`, taken one by one so as to pay only for the vectors wanted.
    """
    p = len(G)
    Q, diagonal, beside, tau, _ = lapack.dsytrd(G, lower=True, lwork=32 * p, overwrite_a=True)

    def vectors(start: int, stop: int) -> np.ndarray:
        if stop - start < p / 20:
            wanted = (p - stop, p - 1 - start)
            W = linalg.eigh_tridiagonal(diagonal, beside, select="i", select_range=wanted)[1]
        else:
            W = linalg.eigh_tridiagonal(diagonal, beside)[1][:, p - stop : p - start].copy()
        W[1:] = lapack.dormqr("L", "N", Q[1:, :-1], tau, W[1:], 64 * p + 5000)[0]
        return np.asfortranarray(W[:, ::-1])

    return linalg.eigvalsh_tridiagonal(diagonal, beside, lapack_driver="sterf")[::-1], vectors
