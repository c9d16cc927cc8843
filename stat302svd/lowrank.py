"""Low-rank approximations of a matrix, and how much of it each one keeps."""

from typing import Any

import numpy as np
import pandas as pd

from .decompose import approximate, check_terms, singular_values
from .matrix import as_matrix

ENERGY_COLUMNS = pd.Index(["sing_vals", "share", "energy"])


def svd_approx(X: Any, k: int) -> Any:
    """The best approximation of rank `k`: the sum of the first `k` terms of the SVD.

    Parameters
    ----------
    X : array, list of rows or DataFrame
        n rows and p columns of numbers. Text and date columns are left out. Nothing is centred.
    k : int
        The rank, from 1 to min(n, p).

    Returns
    -------
    DataFrame or array
        A DataFrame with the labels of `X` if that is a DataFrame, and otherwise an array.

    Examples
    --------
    >>> svd_approx([[3, 0], [4, 5]], 1).round(3)
    array([[1.5, 1.5],
           [4.5, 4.5]])
    """
    matrix = as_matrix(X)
    approximation = approximate(matrix.values, check_terms(k, matrix.values), matrix.energy)
    if isinstance(X, pd.DataFrame):
        return pd.DataFrame(approximation, matrix.rows, matrix.columns, copy=False)
    return approximation


def energy_df(X: Any) -> pd.DataFrame:
    """Each singular value, its share of the energy, and the energy kept up to it.

    Parameters
    ----------
    X : array, list of rows or DataFrame
        Text and date columns are left out. Nothing is centred.

    Returns
    -------
    DataFrame
        Indexed by `k` = 1, 2, …, with columns `sing_vals` (σ, not σ²), `share` (σ²/Σσ²) and
        `energy` (the running total of `share`).

    Examples
    --------
    >>> energy_df([[3, 0], [4, 5]]).round(3)  # doctest: +NORMALIZE_WHITESPACE
       sing_vals  share  energy
    k
    1      6.708    0.9     0.9
    2      2.236    0.1     1.0
    """
    matrix = as_matrix(X)
    d = singular_values(matrix.values, matrix.energy)
    if d[0] == 0:
        raise ValueError("Every entry is 0, so there is no energy to share out. Check the data.")
    squares = (d / d[0]) ** 2
    running = np.cumsum(squares)
    table = np.array([d, squares / running[-1], running / running[-1]]).T
    ranks = pd.RangeIndex(1, len(d) + 1, name="k")
    return pd.DataFrame(table, ranks, ENERGY_COLUMNS.copy(), copy=False)
