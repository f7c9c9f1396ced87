"""What the models say of one slope, and which of its inputs made them say it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scoring.engine.learning.catalogue import FOS, STABILITY
from scoring.models import TrainedModel
from scoring.services.training.in_use import load, starter_models
from scoring.services.training.wording import headline
from slopeasset.common.quantities import Quantity
from slopes.models import RuleSet, Slope
from slopes.quantities import RU, SIX_PARAMETERS


class Driver(NamedTuple):
    quantity: Quantity
    value: float
    assumed: bool
    typical: float
    added: float  # to the likelihood
    bar: int  # its size, as a percentage of the largest


class SecondOpinion(NamedTuple):
    fos: float
    in_range: bool
    model: TrainedModel
    held_out: str


@dataclass
class Explanation:
    model: TrainedModel | None  # None is the starter
    likelihood: float
    typical_likelihood: float
    threshold: float
    in_range: bool
    drivers: list[Driver]
    second_opinion: SecondOpinion | None


def explain(slope: Slope) -> Explanation | None:
    """None if a parameter other than ru, which can be assumed, is missing."""
    given = [getattr(slope, quantity.name) for quantity in SIX_PARAMETERS]
    if any(getattr(slope, quantity.name) is None for quantity in SIX_PARAMETERS if quantity is not RU):
        return None
    parameters = np.nan_to_num(np.array(given, dtype=float), nan=RuleSet.in_use().assumed_ru)
    promoted = TrainedModel.in_use()
    model = load(promoted[STABILITY]) if STABILITY in promoted else starter_models().stability
    typical_likelihood, added = model.contributions(parameters, slope.firm_base_depth)
    bars = np.rint(100 * np.abs(added) / max(np.abs(added).max(), 0.01)).astype(int)
    assumed = [value is None for value in given]
    drivers = map(Driver, SIX_PARAMETERS, parameters.tolist(), assumed, model.typical, added.tolist(), bars.tolist())
    return Explanation(
        promoted.get(STABILITY),
        typical_likelihood + float(added.sum()),
        typical_likelihood,
        model.threshold,
        bool(model.in_range(parameters[None])[0]),
        sorted(drivers, key=lambda driver: -abs(driver.added)),
        _second_opinion(promoted[FOS], parameters) if FOS in promoted else None,
    )


def _second_opinion(model: TrainedModel, parameters: np.ndarray) -> SecondOpinion:
    forest = load(model)
    scaler = forest["minmaxscaler"]
    in_range = bool(((scaler.data_min_ <= parameters) & (parameters <= scaler.data_max_)).all())
    return SecondOpinion(float(forest.predict([parameters])[0]), in_range, model, headline(model.card))
