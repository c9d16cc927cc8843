"""The leading eigenpairs of G = AᵀA from products G v alone, with a check that none was missed.

SciPy's `svds` and `eigsh` use the same method, but can silently miss a repeated eigenvalue. The
check for that is cheap only with the whole basis that was searched, which they do not give back.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.linalg import blas, lapack

from .eigen import count_sure
from .products import sum_of_squares, times

type Multiply = Callable[[np.ndarray], np.ndarray]  # v -> G v


def lanczos(
    search: Search, k: int, budget: int, multiply: Multiply, rough: Multiply | None = None
) -> int:
    """Grow the search until it holds up to `k` sure eigenpairs, and say how many.

    0 means that one may have been missed, or that a route costing `budget` products looks quicker.
    Give `rough`, the product in single precision, if only the projection A V Vᵀ is wanted. An
    error ε in V adds just ε² to that projection's squared error, so the last steps can be rough
    as long as that error is not tiny.
    """
    tolerance, steps = 2e-7 if rough else 2e-9, 3  # enough to find one giant value
    least_rest = -math.inf
    while steps <= search.most:
        search.grow(multiply, steps)
        sure, rest = search.count_sure(k), search.trace - blas.dasum(search.squares[:k])
        if rest < least_rest:  # a large value turned up in the rough steps, and has their error
            return 0
        last, excess = search.squares[sure - 1], search.error(sure) / tolerance
        if excess <= 1 and (steps > k or sure < steps - 1):
            # A tie with the last is harmless, but rough products cannot tell it from a near miss.
            blur = 1e-6 * math.sqrt(search.trace * last) if multiply is rough else 0
            bar = (1 + 4e-11) * last - blur
            return sure if search.squares[sure] < bar and search.none_missed(multiply, bar) else 0
        if steps_needed(k, search.crowd(sure)) > steps + 1.5 * budget:
            return 0
        # Single precision can give the last six digits. Its copy pays only if a check is to come.
        if rough and sure == k and excess < 5e5 and search.left_over > last and not search.tied(k):
            multiply, least_rest = rough, max(least_rest, rest / 10)
        # Looking at the estimates takes time too, and a step seldom gains more than two digits.
        steps += 1 + int(math.log10(1 + excess) * (0.5 + steps / 60))
        steps = max(steps, min(2 * k + 2, 12))
    return 0


def steps_needed(k: int, crowd: float = 5) -> float:
    """About how many products `k` eigenpairs take, with a `crowd` of like size just below them."""
    return 2.5 * k + 6 * crowd**0.5


class Search:
    """An orthonormal basis Q that grows from `start`, and the best eigenpairs of G within it.

    `trace` is the sum of G's eigenvalues, and `shape` is the shape of A. A `start` of zeros gets
    a random one. Once grown, `squares` holds the estimates of σ², largest first.
    """

    def __init__(self, start: np.ndarray, trace: float, shape: tuple[int, ...]) -> None:
        self.trace, self.shape, self.steps, self.most = trace, shape, 0, min(shape) // 2
        self.diagonal, self.beside = np.zeros((2, self.most))  # QᵀGQ is zero everywhere else
        start = start if blas.dnrm2(start) > 1e-100 else random_vector(len(start), seed=1)
        self.Q = start[:, None] / blas.dnrm2(start)

    def grow(self, multiply: Multiply, steps: int) -> None:
        """Multiply the newest column by G and add the part that is new, up to this many `steps`."""
        old, self.Q = self.Q, np.empty((len(self.Q), steps + 1), order="F")
        self.Q[:, : self.steps + 1] = old
        for j in range(self.steps, steps):
            basis, newest = self.Q[:, : j + 1], self.Q[:, j]
            new = multiply(newest)
            self.diagonal[j] = along = blas.ddot(newest, new)
            # What is old lies along the last two columns. The others hold only rounding errors.
            new = blas.daxpy(newest, new, a=-along)
            new = blas.daxpy(basis[:, j - 1], new, a=-self.beside[j - 1]) if j else new
            new = outside(basis, new)
            self.beside[j] = length = blas.dnrm2(new)
            if length < 1e-6 * self.trace:  # so short that rounding may have tilted it
                if length < 1e-18 * self.trace:  # nothing is new, so go on in any direction
                    new, self.beside[j] = random_vector(len(new), seed=j + 2), 0
                length = blas.dnrm2(new := outside(basis, new))
            self.Q[:, j + 1] = blas.dscal(1 / length, new)
        squares, mix, _ = lapack.dstevd(self.diagonal[:steps], self.beside[: steps - 1])
        self.steps, self.squares, self.mix = steps, squares[::-1], mix[:, ::-1]
        # For each estimate v = Q @ mix, G v − σ² v is this multiple of the newest column.
        self.residuals = self.beside[steps - 1] * self.mix[-1]
        self.left_over = self.trace - blas.dasum(squares)

    def count_sure(self, k: int) -> int:
        """How many of the first `k` stand clear of rounding, to which `dstevd` adds its own."""
        return count_sure(self.squares[: min(k, self.steps - 1)], max(self.shape), least=2e-8)

    def error(self, k: int) -> float:
        """The worst error in the first `k` vectors: a residual over the gap to the next value."""
        gaps = (1 + 1e-6) * self.squares[:k] - self.squares[1 : k + 1]  # never 0, even for a tie
        return np.abs(self.residuals[:k] / gaps).max()

    def tied(self, k: int) -> bool:
        """Whether one of the first `k` estimates is repeated. If so, the last may be too."""
        return (self.squares[1 : k + 1] > (1 - 1e-6) * self.squares[:k]).any()

    def vectors(self, k: int) -> np.ndarray:
        """G v / σ² for the first `k` estimates: a step nearer than v, and already known."""
        mix = np.vstack([self.mix[:, :k], self.residuals[:k] / self.squares[:k]])
        return times(self.Q, mix)

    def crowd(self, k: int) -> float:
        """If the `k`-th eigenvalue is among many of like size, as in noise: about how many."""
        recent = self.diagonal[: self.steps][-5:].tolist()
        level = self.steps > 7 and 0 < max(recent) < 1.5 * min(recent)
        among = self.squares[k - 1] < recent[-1] + 2 * self.beside[self.steps - 1]
        return max(self.left_over, 0) / recent[-1] if level and among else 0

    def none_missed(self, multiply: Multiply, bar: float) -> bool:
        """Check that G has no more eigenvalues above `bar` than were found.

        That holds if bar·I − G is positive definite outside the basis, once its link to the basis
        is counted (a Schur complement). Conjugate gradients then shrinks a random probe to nothing.
        If not, part of the probe cannot shrink until a step meets negative curvature.
        """
        basis, newest, below = self.Q[:, :-1], self.Q[:, -1], self.squares < bar
        link = np.sum(self.residuals[below] ** 2 / (bar - self.squares[below]))
        if self.left_over + link < 0.9 * bar:  # too little is left for a missed one
            return True
        direction = probe = outside(basis, random_vector(len(basis), seed=0))
        for _ in range(self.steps + 20):
            image = multiply(direction) + link * blas.ddot(newest, direction) * newest
            image = outside(basis, direction - image / bar)
            curvature, before = blas.ddot(direction, image), sum_of_squares(probe)
            if curvature <= 0:
                return False
            probe = probe - before / curvature * image
            if (after := sum_of_squares(probe)) < 1e-8:
                return True
            direction = outside(basis, probe + after / before * direction)
        return False


def outside(Q: np.ndarray, v: np.ndarray) -> np.ndarray:
    """The part of v at right angles to the orthonormal columns of Q: v − Q Qᵀ v."""
    return blas.dgemv(-1, Q, blas.dgemv(1, Q, v, trans=True), 1, v)


@lru_cache(4)
def random_vector(size: int, seed: int) -> np.ndarray:
    """The same on every call, and shared between calls: do not write to it."""
    return np.random.default_rng([302, size, seed]).standard_normal(size)
