"""Grades as numbers, which rise as things get worse."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np

NO_GRADE, A, B, C, D = 0, 1, 2, 3, 4
LETTERS = ("", "A", "B", "C", "D")

Measured = TypeVar("Measured", float, "np.ndarray")


def grade_number(value: Measured, limits: Iterable[Measured]) -> Measured:
    """Of one value or an array of them. `limits` are where grades B, C and D begin."""
    return sum((value >= limit for limit in limits), A)  # type: ignore[return-value,misc]


def grade_letter(value: float, limits: Iterable[float]) -> str:
    return LETTERS[int(grade_number(value, limits))]
