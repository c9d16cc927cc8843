"""Centre and scale a table, and decompose it: the arithmetic behind `pca`."""

import numpy as np
from scipy import linalg

from .decompose import decompose, gram_pairs, is_small, signs
from .matrix import Matrix, count, listing
from .products import column_means, gram, times

# scores, loadings, sdev, and the mean and standard deviation of each column
type Fit = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def by_centring(matrix: Matrix, k: int, scaled: bool) -> Fit:
    """PCA as it is defined: centre, scale, and take the SVD."""
    Z, mean, spread = centre(matrix.values)
    constant = matrix.columns[spread == 0]
    if len(constant) == len(spread):
        raise ValueError(
            f"Every column is constant ({listing(constant)}), so there is no variance to explain. "
            "PCA needs rows that differ."
        )
    if scaled and len(constant):
        raise ValueError(
            f"Cannot scale {count(len(constant), 'constant column')} ({listing(constant)}): "
            "the standard deviation is 0. Leave out what is constant, or pass scale=False."
        )
    if scaled:
        Z /= spread
    scores, d, Vt = decompose(Z, k)
    scores *= d
    return scores, Vt.T, d / np.sqrt(len(Z) - 1), mean, spread


def centre(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A centred copy, the means, and the standard deviations: exactly 0 for a constant column."""
    n, mean = len(values), column_means(values)
    Z = values - mean
    spread = np.sqrt(np.einsum("ij,ij->j", Z, Z) / (n - 1))
    # A second, careful pass where the mean dwarfs the spread, or the squares are out of range.
    for j in np.flatnonzero((spread < 1e-6 * np.abs(mean) + 1e-100) | (spread > 1e100)):
        column, error = Z[:, j], column_means(Z[:, [j]]).item()
        column -= error
        mean[j] += error
        if np.ptp(column) <= 16 * np.spacing(abs(mean[j])):  # it varies only by rounding
            column[:] = 0
        spread[j] = linalg.norm(column) / np.sqrt(n - 1)
    return Z, mean, spread


def by_covariance(X: np.ndarray, k: int, scaled: bool) -> Fit | None:
    """A short cut for a tall table, with no centred copy; None unless it is as accurate.

    The covariances come from XᵀX − n·mean·meanᵀ. That subtraction cancels digits, so every
    variance, of a column or of a component, has to stand well clear of the sums that it came from.
    """
    n, p = X.shape
    if is_small(X) or p >= min(n, 600 + 40 * k):
        return None
    G, margin = gram(X), 1e-5 * np.sqrt(1 + n / 10_000)
    sums = G.diagonal().copy()
    if not 1e-100 < sums.min() <= sums.max() < 1e100:
        return None
    mean = column_means(X)
    G -= np.outer(n * mean, mean).T
    if (G.diagonal() < margin * sums).any():
        return None
    spread = np.sqrt(G.diagonal() / (n - 1))
    scale = spread if scaled else np.ones(p)
    G /= np.outer(scale, scale).T
    squares, V = gram_pairs(G, k, n)
    if len(squares) < k or squares[-1] < margin * np.sum(sums / scale**2):
        return None
    V = V * signs(V)
    weights = V / scale[:, None]
    scores = times(X, weights)
    scores -= times(mean[None], weights)
    return scores, V, np.sqrt(squares / (n - 1)), mean, spread
