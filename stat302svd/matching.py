"""Decide whether a student's value is the same as one in the answer key."""

from typing import Any

import numpy as np
import pandas as pd

# For each kind of free sign, the axis that runs along one vector.
SIGN_AXIS = {"all": None, "columns": 0, "rows": 1}


def tidy_label(item: object) -> str:
    text = f"{item:.10g}" if isinstance(item, float) else str(item)
    return " ".join(text.casefold().strip(" ().").split())


def as_labels(value: Any, target: set) -> set[str]:
    """Read a collection of labels, or a string such as "a, c", or "ac" for a choice of letters."""
    if isinstance(value, str):
        letters = all(len(str(label)) == 1 for label in target)
        value = value.replace(" and ", "") if letters else value.split(",")
    items = value if np.iterable(value) and not hasattr(value, "shape") else np.ravel(value)
    return set(map(tidy_label, items)) - {"", ","}


def as_array(value: Any, target: Any = None) -> np.ndarray:
    """Return floats or tidy labels, in the order of `target`'s labels where both have the same."""
    value = pd.Series(value) if isinstance(value, dict) else value
    if isinstance(value, pd.Series | pd.DataFrame) and hasattr(target, "axes"):
        for axis, (given, wanted) in enumerate(zip(value.axes, target.axes, strict=False)):
            given, wanted = given.map(str), wanted.map(str)
            if given.is_unique and sorted(given) == sorted(wanted):
                value = value.take(given.get_indexer(wanted), axis=axis)
    array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if target is not None and array.squeeze().shape == np.squeeze(np.asarray(target)).shape:
        # A lone number in a list, or a vector stood on end, is still the same answer.
        array = array.reshape(np.shape(target)) if min(array.ndim, np.ndim(target)) < 2 else array
    if (array if target is None else np.asarray(target)).dtype.kind in "iuf":
        # np.linalg.eig can return complex numbers with no imaginary part to speak of.
        array = np.real_if_close(array, tol=1e-9)
        return array.astype(float, casting="safe" if np.iscomplexobj(array) else "unsafe")
    return np.vectorize(tidy_label, otypes=[str])(array.astype(object))


def is_whole(target: Any) -> bool:
    return np.asarray(target).dtype.kind in "iu"


def flips(value: np.ndarray, target: np.ndarray, signs: str | None) -> np.ndarray:
    """Return the ±1 for each free vector of `value` that points it the way of `target`'s."""
    if signs is None:
        return np.ones(())
    axis = SIGN_AXIS[signs] if value.ndim > 1 else None
    return np.where(np.nansum(value * target, axis=axis, keepdims=True) < 0, -1, 1)


def close(value: np.ndarray, target: np.ndarray, tolerance: float, rounded: bool) -> bool:
    """Allow for floating point and, if `rounded`, for entries that are `target`'s own, rounded.

    A wide tolerance would also admit n for n − 1. A true rounding of the answer does not.
    """
    size = np.abs(target[np.isfinite(target)]).max(initial=0) or 1e-3
    room = max(tolerance, 1e-6 * size)
    agree = np.isclose(value, target, rtol=0 if tolerance else 1e-5, atol=room, equal_nan=True)
    if rounded:
        # At least three digits of the largest entry, or two if it is below 1.
        fewest = max(0, (1 if size < 1 else 2) - int(np.floor(np.log10(size))))
        for decimals in range(fewest, fewest + 5):
            step = 10.0**-decimals
            is_round = np.abs(value - np.round(value, decimals)) < 1e-6 * step
            agree |= is_round & (np.abs(value - target) <= 0.500001 * step)
    return bool(agree.all())


def matches(
    value: Any, target: Any, signs: Any = None, tolerance: float = 0, rounded: bool = True
) -> bool:
    """Say whether `value` is `target`, up to its container, rounding and any free `signs`."""
    try:
        if isinstance(target, set):
            return as_labels(value, target) == set(map(tidy_label, target))
        if isinstance(target, tuple):
            parts = list(zip(value, target, signs_by_part(signs, target), strict=True))
            each = all(matches(*part, tolerance, rounded) for part in parts)
            return each and (not isinstance(signs, tuple) or flip_together(parts))
        given, wanted = as_array(value, target), as_array(target)
    except TypeError, ValueError, OverflowError:
        return False
    if given.shape != wanted.shape or wanted.dtype.kind == "U":
        return np.array_equal(given, wanted)
    given = given * flips(given, wanted, signs)
    if is_whole(target):
        return np.allclose(given, wanted, rtol=0, atol=max(tolerance, 1e-6))
    return close(given, wanted, tolerance, rounded)


def signs_by_part(signs: Any, target: tuple) -> tuple:
    return signs if isinstance(signs, tuple) else (signs,) * len(target)


def flip_together(parts: list[tuple]) -> bool:
    found = [flips(as_array(v, t), as_array(t), signs).ravel() for v, t, signs in parts if signs]
    return all(np.array_equal(found[0], other) for other in found)
