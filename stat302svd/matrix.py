"""The one input check: whatever was passed becomes a finite float matrix with its labels."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .products import sum_of_squares

GAP_MARKS = {"?", "-", ".", "na", "n/a", "#n/a", "null", "missing"}


@dataclass(frozen=True, eq=False)
class Matrix:
    """Finite float64 `values`, which may share the caller's memory and so are read-only."""

    values: np.ndarray
    rows: pd.Index
    columns: pd.Index
    text: pd.DataFrame | None = None

    @cached_property
    def energy(self) -> float:
        """The sum of the squares of the values."""
        return sum_of_squares(self.values)

    @cached_property
    def set_aside(self) -> pd.DataFrame:
        """The text, category and date columns."""
        return pd.DataFrame(index=self.rows) if self.text is None else self.text


def as_matrix(data: Any) -> Matrix:
    """Turn an array, a list of rows or a DataFrame into a Matrix, or say what is wrong."""
    if isinstance(data, pd.DataFrame):
        matrix = from_table(data)
    elif (array := as_array(data)).dtype.kind in "biuf":
        n, p = array.shape
        matrix = Matrix(array.astype(float, copy=False).view(), pd.RangeIndex(n), pd.RangeIndex(p))
    else:
        matrix = from_table(pd.DataFrame(array))
    if 0 in matrix.values.shape:
        n, p = matrix.values.shape
        aside = f" Text or dates: {listing(matrix.set_aside.columns)}." * (matrix.text is not None)
        raise ValueError(
            f"The table has {count(n, 'row')} and {count(p, 'column')} of numbers, "
            f"and needs at least one of each.{aside} Check that it was read as you meant."
        )
    check_finite(matrix, labelled=isinstance(data, pd.DataFrame))
    matrix.values.flags.writeable = False
    return matrix


def as_array(data: Any) -> np.ndarray:
    if hasattr(data, "toarray"):
        raise ValueError(
            "This is a sparse matrix. Pass X.toarray() if that fits in memory, "
            "or use scipy.sparse.linalg.svds."
        )
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(data.mask, np.nan, data.data)
    try:
        array = np.asarray(data)
    except ValueError:
        lengths = [len(row) if isinstance(row, Sized) else 1 for row in data]
        odd = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        where = f": row 0 has {lengths[0]} and row {odd} has {lengths[odd]}" if odd else ""
        raise ValueError(f"Every row needs the same number of single values{where}.") from None
    if array.ndim == 0:
        raise ValueError(
            f"Expected an array, a list of rows or a DataFrame, not {data!r:.60}. "
            "Read a file with read_table(path) or read_image(path), "
            "and turn a dict into a table with pd.DataFrame(data)."
        )
    if array.ndim != 2:
        way_out = (
            "Use np.reshape(x, (-1, 1)) for one column, or np.reshape(x, (1, -1)) for one row."
            if array.ndim == 1
            else "Use img_approx for a colour picture, or X.reshape(len(X), -1) for a stack."
        )
        raise ValueError(
            f"Expected rows and columns, but this is {'empty' if not array.size else 'data'} "
            f"in {array.ndim}-D, of shape {array.shape}. {way_out}"
        )
    # NumPy turns a list that mixes words and numbers into text, booleans and all.
    return np.asarray(data, dtype=object) if array.dtype.kind in "US" else array


def from_table(table: pd.DataFrame) -> Matrix:
    others = [j for j, dtype in enumerate(table.dtypes.tolist()) if dtype.kind not in "biuf"]
    text = None
    if others:
        table = table.copy(deep=False)
        aside = np.zeros(table.shape[1], dtype=bool)
        for j in others:
            if (numbers := as_numbers(table.iloc[:, j])) is None:
                aside[j] = True
            else:
                table.isetitem(j, numbers)
        if aside.any():
            table, text = table.iloc[:, ~aside], table.iloc[:, aside].copy()
    return Matrix(table.to_numpy(dtype=float).view(), table.index, table.columns, text)


def as_numbers(column: pd.Series) -> np.ndarray | None:
    """The numbers that a column holds as text or objects; None if it is text or dates."""
    if column.dtype.kind in "mM" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    try:
        codes, distinct = pd.factorize(column)  # a column of group names has few values to parse
    except TypeError:  # its cells are lists or the like
        return None
    cells = distinct.tolist()
    if any(isinstance(cell, complex) for cell in cells):
        raise ValueError(
            f"Column {column.name!r} holds complex numbers. Pass the real part or the "
            "absolute value, or use np.linalg.svd."
        )
    parsed = [*map(as_number, cells), np.nan]  # the code of a missing cell is -1
    numbers = np.array(parsed, dtype=float)[codes]
    words = np.array([number is None for number in parsed])[codes]
    # Marks such as "?" do not make a column text, however many there are.
    marks = np.array([str(cell).strip().lower() in GAP_MARKS for cell in [*cells, None]])[codes]
    if not words.any():
        return numbers
    if (found := np.sum(~np.isnan(numbers))) < np.sum(words & ~marks) or not found:
        return None
    raise ValueError(
        f"Column {column.name!r} holds numbers, but also {listing(column[words].unique())} "
        f"in {which_rows(column.index[words])}. Correct that, or leave the column out with "
        f"table.drop(columns=[{column.name!r}])."
    )


def as_number(cell: Any) -> float | None:
    try:
        if isinstance(cell, str):  # float() would read the label "2020_1" as 20201
            return None if "_" in cell else float(cell.strip() or "nan")
        return float(cell)
    except TypeError, ValueError:
        return None


def check_finite(matrix: Matrix, labelled: bool) -> None:
    values = matrix.values
    # One quick pass: a sum of squares is finite only if every term is.
    if np.isfinite(matrix.energy):
        return
    for problem, bad in [
        ("missing", np.isnan(values)),
        ("infinite", np.isinf(values)),
        ("beyond ±1e300", np.abs(values) > 1e300),
    ]:
        columns = np.flatnonzero(bad.any(axis=0))
        if not columns.size:
            continue
        names = matrix.columns[columns[:8]].tolist()
        found = [
            f"Column {name!r} is {problem} for {which_rows(matrix.rows[bad[:, j]])}."
            for name, j in zip(names, columns, strict=False)
        ]
        found += [f"The same goes for {count(len(columns) - 8, 'other column')}."] * (
            len(columns) > 8
        )
        if problem != "missing":
            way_out = "Look for a division by 0 or a log of 0, and correct or drop those rows."
        elif not labelled:
            way_out = "Drop those rows with X[~np.isnan(X).any(axis=1)], or fill them in."
        elif empty := matrix.columns[bad.all(axis=0)].tolist():
            way_out = f"Leave out what is empty with table.drop(columns={empty[:8]})."
        else:
            subset = f"subset={names}" * (len(columns) <= 8)
            way_out = f"Drop those rows with table.dropna({subset}), or fill them in."
        raise ValueError(" ".join([*found, way_out]))


def check_rank(k: Any, limit: int, *, name: str = "k", least: int = 1, why: str = "") -> int:
    """Return `k` as an int, if it is a whole number from `least` to `limit`."""
    k = k.item() if isinstance(k, np.generic | np.ndarray) and not k.ndim else k
    if isinstance(k, bool) or not isinstance(k, int | float) or not least <= k <= limit or k % 1:
        raise ValueError(
            f"{name} must be a whole number from {least} to {limit}, not {k!r:.60}. {why}".strip()
        )
    return int(k)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def listing(labels: Sequence | pd.Index, most: int = 5) -> str:
    shown = ", ".join(f"{label!r:.80}" for label in pd.Index(labels[:most]).tolist())
    return shown + f" and {len(labels) - most} more" * (len(labels) > most)


def which_rows(labels: pd.Index) -> str:
    return f"{count(len(labels), 'row')} ({listing(labels)})"
