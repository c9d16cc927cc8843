"""Name the slip behind a wrong answer, without giving the right one away."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .matching import as_array, as_labels, flips, is_whole, matches, signs_by_part, tidy_label

NOT_YET = "Not right yet. Read the question once more, then open a hint."


def describe(shape: tuple[int, ...]) -> str:
    if len(shape) < 2:
        return f"a sequence of {shape[0]}" if shape else "a single value"
    return f"a table of {' × '.join(map(str, shape))}"


def name_slip(value: Any, target: Any, signs: Any = None, tolerance: float = 0) -> str:
    """Explain why `value`, which does not match `target`, is wrong."""
    if isinstance(target, tuple):
        if not hasattr(value, "__len__") or np.isscalar(value) or len(value) != len(target):
            return f"This should be {len(target)} things, in the order that the question gives."
        parts = zip(value, target, signs_by_part(signs, target), strict=True)
        for number, part in enumerate(parts, start=1):
            if not matches(*part, tolerance):
                return f"Part {number} of {len(target)}: {name_slip(*part, tolerance)}"
        return "Each part is right up to sign, but a vector and its partner must flip together."
    if isinstance(target, set):
        labels, wanted_labels = as_labels(value, target), set(map(tidy_label, target))
        if isinstance(value, pd.Series) and matches(value.index, target):
            return "Give the labels, not the values. A Series keeps its labels in .index."
        if labels and labels < wanted_labels:
            return "All of these belong, but something is missing."
        return "At least one of these does not belong." if labels & wanted_labels else NOT_YET
    try:
        given, wanted = as_array(value, target), as_array(target)
    except TypeError, ValueError, OverflowError:
        return f"This should be made of real numbers alone, and your {type(value).__name__} is not."
    if wanted.ndim == 2 and matches(given.T, target, signs, tolerance):
        return "This is the transpose. Remember that NumPy gives Vᵀ, whose rows are the vectors."
    if given.shape != wanted.shape:
        return f"This is {describe(given.shape)}, and it should be {describe(wanted.shape)}."
    if wanted.dtype.kind == "U":
        return name_label_slip(given, wanted)
    if (np.isfinite(wanted) & ~np.isfinite(given)).any():
        return "This holds NaN or infinity. Look for a gap, a division by 0 or a log of 0."
    for mistaken, message in general_slips(given * flips(given, wanted, signs), target):
        if np.isfinite(mistaken).all() and matches(given, mistaken, signs):
            return message
    if not is_whole(target) and matches(given, wanted, signs, 0.05 * np.abs(wanted).max()):
        return "Close, but not equal. Look for a step that differs, or rounding on the way."
    return NOT_YET


def name_label_slip(given: np.ndarray, wanted: np.ndarray) -> str:
    if set(wanted.flat) <= {"true", "false"}:
        return NOT_YET if set(given.flat) <= {"true", "false"} else "Answer with True or False."
    if sorted(given.flat) == sorted(wanted.flat):
        return "These are the right labels, in the wrong order."
    if np.char.isdigit(given).all() and not np.char.isdigit(wanted).any():
        return "This should be a name or a letter, in quotes, not a position."
    return NOT_YET


def general_slips(given: np.ndarray, target: Any) -> Iterator[tuple[np.ndarray, str]]:
    """Yield what each common slip would have made of the right answer, and what to say to it."""
    right = as_array(target)
    if is_whole(target):
        for step in (1, -1):
            yield right + step, "Off by one. Check where your count starts, and where it stops."
    yield -right, "The sign is wrong, and here it is not free to flip."
    yield right**2, "This is the square of what was asked for. Did you use σ² for σ?"
    yield np.abs(right) ** 0.5, "This is a square root of what was asked for. Did you use σ for σ²?"
    yield right * 100, "This looks like a percentage. Give a fraction: 0.25 for 25%."
    yield right / 100, "This looks like a fraction. Give a percentage: 25 for 25%."
    if right.ndim == 1:
        yield np.cumsum(right), "These are running totals. Give each value by itself."
        yield np.diff(right, prepend=0), "These are single values. Give their running totals."
    if right.ndim:
        yield right[..., ::-1], "These are the right values, with their order reversed."
    if not is_whole(target) and np.all((right > 0) & (right < 1)):
        yield (
            1 - right,
            "This is 1 minus what was asked for. Is it the part kept, or the part lost?",
        )
    factor = np.sum(given * right) / np.sum(right**2)
    if not is_whole(target) and is_n_for_n_minus_1(factor):
        yield right * factor, "Did you mix up n and n − 1? Our variances divide by n − 1 (ddof=1)."
    if np.count_nonzero(right) > 1 and factor:
        yield right * factor, "The proportions are right, but every entry is off by one factor."


def is_n_for_n_minus_1(factor: float) -> bool:
    """Is `factor` n/(n − 1) for a plausible n, or its inverse or square root?"""
    sizes = 1 / np.abs(1 - np.array([factor, factor**2]))
    return any(4.5 < n < 5000 and abs(n - round(n)) < 2e-9 * n**2 for n in sizes)
