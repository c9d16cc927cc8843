"""Principal component analysis: the SVD of a centred, and usually scaled, table."""

from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from .centring import by_centring, by_covariance
from .matrix import Matrix, as_matrix, check_rank, count, listing, which_rows
from .products import times


def pca(X: Any, k: int | None = None, *, scale: bool = True) -> PCA:
    """Find the principal components of a table whose rows are observations.

    Parameters
    ----------
    X : DataFrame, array or list of rows
        Every numeric column is used. Text, category and date columns are set aside.
    k : int, optional
        How many components, from 1 to min(n − 1, p). All of them by default.
    scale : bool
        Whether to divide each centred column by its standard deviation, so that units do not
        matter. R's `prcomp` and scikit-learn do not by default. Variances divide by n − 1.

    Returns
    -------
    PCA
        With `.scores`, `.loadings`, `.correlations`, `.sdev`, `.pve`, `.center`, `.scale`,
        `.scaled`, `.set_aside`, `.summary()`, `.transform(new)` and `.reconstruct(k)`.

    Examples
    --------
    >>> from stat302svd import load
    >>> pca(load("usarrests"))
    PCA of 50 rows and 4 columns, centred and scaled
    Used: 'Murder', 'Assault', 'UrbanPop', 'Rape'
                              PC1    PC2    PC3    PC4
    Standard deviation      1.575  0.995  0.597  0.416
    Proportion of variance  0.620  0.247  0.089  0.043
    Cumulative proportion   0.620  0.868  0.957  1.000
    """
    if not isinstance(scale, bool | np.bool_):
        raise ValueError(f"scale must be True or False, not {scale!r:.60}.")
    matrix = as_matrix(X)
    n, p = matrix.values.shape
    if n < 2:
        raise ValueError("The table has only 1 row, and a variance needs at least 2. Add rows.")
    limit = min(n - 1, p)
    why = f"Once centred, {n} rows of {count(p, 'column')} have {count(limit, 'component')}."
    return PCA(matrix, limit if k is None else check_rank(k, limit, why=why), bool(scale))


def as_rows(new: Any) -> Any:
    """One row or many, as a DataFrame if the values have names."""
    if isinstance(new, dict) and any(map(np.ndim, new.values())):
        return pd.DataFrame(new)
    if isinstance(new, dict | pd.Series):
        new = [new]
    if not isinstance(new, list | tuple | np.ndarray) or not np.iterable(new) or not len(new):
        return new
    if isinstance(new[0], dict | pd.Series):
        return pd.DataFrame(list(new))
    return new if np.ndim(new[0]) else [new]


class PCA:
    """The result of `pca`. Components are labelled PC1, PC2, …

    `scaled` says whether the columns were scaled, and `set_aside` holds those that are not numbers.
    """

    def __init__(self, matrix: Matrix, k: int, scaled: bool) -> None:
        fit = by_covariance(matrix.values, k, scaled) or by_centring(matrix, k, scaled)
        scores, self._V, self._sdev, self._center, self._spread = fit
        self.scaled, self.set_aside = scaled, matrix.set_aside
        self._rows, self._columns = matrix.rows, matrix.columns
        self._names = pd.Index([f"PC{i + 1}" for i in range(k)])
        self._scale = self._spread if scaled else np.ones_like(self._spread)
        self._scores = pd.DataFrame(scores, self._rows, self._names, copy=False)

    # Each table is built when first asked for, as a copy that its user is free to change.

    @cached_property
    def scores(self) -> pd.DataFrame:
        """UD: where each row lies along each component."""
        return self._scores.copy(deep=False)  # pandas copies on writing

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """V: each column is a component's unit vector, with one row for each variable."""
        return pd.DataFrame(self._V, self._columns, self._names, copy=True)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """The correlation of each variable with each component; 0 where either is constant."""
        spread = np.where(self._spread > 0, self._spread / self._scale, np.inf)
        values = np.clip(self._V * self._sdev / spread[:, None], -1, 1)
        values[np.abs(values) < 1e-13] = 0  # rounding, and never -0.0
        return pd.DataFrame(values, self._columns, self._names)

    @cached_property
    def sdev(self) -> pd.Series:
        """The standard deviation of each component's scores."""
        return pd.Series(self._sdev, self._names, name="sdev", copy=True)

    @cached_property
    def pve(self) -> pd.Series:
        """The proportion of the total variance that each component explains."""
        total = linalg.norm(self._spread / self._scale)
        return pd.Series((self._sdev / total) ** 2, self._names, name="pve")

    @cached_property
    def center(self) -> pd.Series:
        """The mean of each variable."""
        return pd.Series(self._center, self._columns, name="center", copy=True)

    @cached_property
    def scale(self) -> pd.Series:
        """What each variable was divided by: its standard deviation, or 1 if not scaled."""
        return pd.Series(self._scale, self._columns, name="scale", copy=True)

    def summary(self) -> pd.DataFrame:
        """The importance of each component, laid out as in R's `summary(prcomp(...))`."""
        return pd.DataFrame(
            np.array([self.sdev, self.pve, self.pve.cumsum()]),
            ["Standard deviation", "Proportion of variance", "Cumulative proportion"],
            self._names,
        )

    def transform(self, new: Any) -> pd.DataFrame:
        """The scores of new rows, centred and scaled as the original rows were.

        A DataFrame's columns are matched by name, and an array's by position. A Series, a dict
        or a flat list is one row.
        """
        new = as_rows(new)
        matrix = as_matrix(self._match(new) if isinstance(new, pd.DataFrame) else new)
        if (words := matrix.set_aside).shape[1]:
            raise ValueError(
                f"Column {listing(words.columns[:1])} must hold numbers, but has "
                f"{listing(words.iloc[:, 0].unique())} in {which_rows(words.index)}. Correct it."
            )
        if len(matrix.columns) != len(self._columns):
            raise ValueError(
                f"The new rows have {count(len(matrix.columns), 'column')}. "
                f"Give the {len(self._columns)} that were analysed: {listing(self._columns, 12)}."
            )
        scores = times((matrix.values - self._center) / self._scale, self._V)
        return pd.DataFrame(scores, matrix.rows, self._names, copy=False)

    def _match(self, new: pd.DataFrame) -> pd.DataFrame:
        if len(absent := self._columns.difference(new.columns, sort=False)):
            if isinstance(self._columns, pd.RangeIndex):  # an array was analysed: it has no names
                return new
            raise ValueError(
                f"The new rows lack {listing(absent)}; they have {listing(new.columns)}. "
                "Add or rename columns, or pass new.to_numpy() to match them by position."
            )
        new = new.loc[:, new.columns.isin(self._columns)]
        if new.columns.equals(self._columns):
            return new
        names = self._columns if self._columns.has_duplicates else new.columns
        if names.has_duplicates:
            raise ValueError(
                f"More than one column is called {listing(names[names.duplicated()].unique())}. "
                "Rename them, or give exactly the columns that were analysed, in their order."
            )
        return new.reindex(columns=self._columns)

    def reconstruct(self, k: int | None = None) -> pd.DataFrame:
        """The table rebuilt from `k` components, in its original units. `k=0` gives the means."""
        if k is not None:
            k = check_rank(k, len(self._names), least=0, why="This result has no more components.")
        values = self._scores.to_numpy()[:, :k] @ self._V[:, :k].T * self._scale + self._center
        return pd.DataFrame(values, self._rows, self._columns, copy=False)

    def _description(self) -> list[str]:
        n, p, k = len(self._rows), len(self._columns), len(self._names)
        how = "centred and scaled" if self.scaled else "centred, not scaled"
        lines = [f"PCA of {count(n, 'row')} and {count(p, 'column')}, {how}"]
        lines.append(f"Used: {listing(self._columns, 12)}")
        if self.set_aside.shape[1]:
            lines.append(f"Set aside (not numbers): {listing(self.set_aside.columns, 12)}")
        if k > 6:
            lines.append(f"The first 6 of {k} components; .summary() has them all")
        return lines

    def _rounded_summary(self) -> pd.DataFrame:
        table = self.summary().iloc[:, :6]
        shown = table.map("{:.3f}".format)
        if not 0.1 <= self._sdev[0] < 1e7:
            shown.iloc[0] = [f"{s * (s > 1e-9 * self._sdev[0]):.3g}" for s in table.iloc[0]]
        return shown

    def __repr__(self) -> str:
        return "\n".join([*self._description(), self._rounded_summary().to_string()])

    def _repr_html_(self) -> str:
        title, *lines = (escape(line) for line in self._description())
        # The classes stop MathJax from reading the text between two $ signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{title}</strong><br>'
            f"{'<br>'.join(lines)}</p>{self._rounded_summary().to_html(border=0)}</div>"
        )
