"""Ways to split samples into training and test rows."""

import numpy as np
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, StratifiedGroupKFold

Folds = list[tuple[np.ndarray, np.ndarray]]


def folds(y: np.ndarray, groups: np.ndarray, count: int, seed: int) -> Folds:
    """Folds that keep each group whole, and share out the classes if `y` holds whole numbers."""
    count = min(count, len(set(groups)))
    if y.dtype.kind == "f":
        return list(GroupKFold(count, shuffle=True, random_state=seed).split(y, y, groups))
    classes, sizes = np.unique(y, return_counts=True)
    # A class too small to be in every fold is shared out along with the commonest.
    strata = np.where(np.isin(y, classes[sizes < count]), classes[sizes.argmax()], y)
    splits = StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(y, strata, groups)
    return [(train, test) for train, test in splits if len(test)]


def holdout(y: np.ndarray, groups: np.ndarray, training_share: float, seed: int) -> Folds:
    """One split, with this share of the groups to train on. It is drawn again if they hold one class only."""
    draws = GroupShuffleSplit(100, train_size=training_share, random_state=seed).split(y, groups=groups)
    return [next((train, test) for train, test in draws if len(set(y[train])) > 1)]
