"""From indicator values to a health grade. Grades count 1 (A) to 4 (D); NaN is an indicator left out."""

from dataclasses import dataclass

import numpy as np

from inspections.engine.grades import NO_GRADE, C, D, grade_number

# The first release's model files name no items. These are the ones that they were fitted to, in order.
FIRST_RELEASE_CODES = ("D1", "D2", "S1", "S2", "S3", "S4", "R1", "R2", "R3", "R4", "R5", "C1", "C2", "C3")


@dataclass(frozen=True, eq=False)
class Grading:
    limits: np.ndarray  # (indicators, 3): the values at which B, C and D begin
    weights: np.ndarray
    bands: np.ndarray  # the weighted means at which B, C and D begin
    works: np.ndarray  # which indicators describe the works, as opposed to the site
    structural: np.ndarray  # which indicators carry their own C or D to the slope
    codes: tuple[str, ...] = FIRST_RELEASE_CODES

    def indicator_grades(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), np.nan, grade_number(values, self.limits.T))

    def weighted_mean(self, grades: np.ndarray) -> np.ndarray:
        present_weight = ~np.isnan(grades) @ self.weights
        with np.errstate(invalid="ignore"):
            # Rounded, so that a mean exactly on a band's edge is not put below it by floating point.
            return np.round(np.nan_to_num(grades) @ self.weights / present_weight, 9)

    def weighted_grade(self, grades: np.ndarray) -> np.ndarray:
        """The grade of each row, or NO_GRADE where no indicator of the works has a value."""
        return self.bounded(1 + np.searchsorted(self.bands, self.weighted_mean(grades), side="right"), grades)

    def bounded(self, proposed: np.ndarray, grades: np.ndarray) -> np.ndarray:
        """A severe defect is not averaged away, and sound works are not condemned by their site."""
        worst_of_works = np.nan_to_num(grades[:, self.works]).max(axis=1, initial=NO_GRADE).astype(int)
        return np.minimum(np.maximum(proposed, self.floor(grades)), worst_of_works)

    def floor(self, grades: np.ndarray) -> np.ndarray:
        known = np.nan_to_num(grades)
        works = known[:, self.works]
        structural = known[:, self.structural].max(axis=1, initial=NO_GRADE)
        severe = (works == D).any(axis=1) | ((works >= C).sum(axis=1) >= 2)
        return np.where(structural >= C, structural, np.where(severe, C, NO_GRADE)).astype(int)
