"""Risk in money: failures a year × what one failure costs in repair, closure and harm.

No loss is left at zero for want of a figure. What is missing is assumed, and each result says how much of it is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import QuerySet

from maintenance.engine.failure_rates import FailureRates, fit_casualties, fit_mean, fit_rates
from maintenance.models import LossRules
from maintenance.services.failure_record import failure_record
from maintenance.services.traffic import Traffic, traffic_below
from scoring.choices import DOUBTFUL
from slopes.models import Slope


class Pricing:
    """The rates and prices in use: the agency's row, and what its own failures make of it. Make one for each task."""

    def __init__(self) -> None:
        self.rules = rules = LossRules.in_force()
        self.record = record = failure_record(rules)
        self.repair = fit_mean(rules.value("repair_cost"), record.costs)
        self.closure_hours = fit_mean(rules.value("closure_hours"), record.closures)
        self.casualties = fit_casualties(rules.value("casualties"), record.casualties.total, record.thousands_a_day)

    @cached_property
    def rates(self) -> FailureRates:
        seen = self.record
        return fit_rates(
            self.rules.rates, seen.failures, seen.slope_years, seen.earlier_failures, seen.earlier_slope_years
        )


@dataclass(frozen=True)
class FailureLosses:
    """What one failure of each slope would cost. Arrays, in the order of `slope_ids`, which rise."""

    traffic: Traffic
    repair: np.ndarray
    closure: np.ndarray
    harm: np.ndarray
    closure_days: np.ndarray
    assumed: np.ndarray  # the share of the total that rests on assumed figures, from 0 to 1

    @property
    def slope_ids(self) -> np.ndarray:
        return self.traffic.slope_ids

    @cached_property
    def total(self) -> np.ndarray:
        return self.repair + self.closure + self.harm

    @cached_property
    def likelihood(self) -> np.ndarray:
        """Today's. A slope with no score counts as one of which nothing is known."""
        return np.where(self.traffic.likelihood, self.traffic.likelihood, DOUBTFUL)

    def yearly(self, rates: FailureRates) -> np.ndarray:
        return rates.rates[self.likelihood - 1] * self.total

    def yearly_assumed(self, rates: FailureRates) -> np.ndarray:
        """The share of each yearly loss in which the rate, the cost or both are assumed."""
        of_rate = np.where(self.traffic.likelihood, rates.assumed[self.likelihood - 1], 1)
        return 1 - (1 - of_rate) * (1 - self.assumed)


def failure_rates() -> FailureRates:
    return Pricing().rates


def failure_losses(slopes: QuerySet[Slope], pricing: Pricing | None = None) -> FailureLosses:
    pricing = pricing or Pricing()
    rules, traffic = pricing.rules, traffic_below(slopes, pricing.rules)
    repair = np.full(len(traffic.slope_ids), pricing.repair.value)
    closure_days = np.full(len(traffic.slope_ids), pricing.closure_hours.value / 24)
    closure = closure_days * traffic.vehicles * traffic.vehicle_cost
    harm = pricing.casualties.value * traffic.endangered / 1000 * rules.value("casualty_price")

    gives_up = traffic.vehicle_cost == rules.value("trip_price")
    has_own_price = np.where(gives_up, rules.trip_price is not None, rules.detour_price is not None)
    knows_closure = has_own_price & ~traffic.is_road_assumed
    knows_harm = (rules.casualty_price is not None) & ~traffic.no_traffic & (traffic.endangered == traffic.vehicles)
    known = (
        repair * (1 - pricing.repair.assumed)
        + closure * (1 - pricing.closure_hours.assumed) * knows_closure
        + harm * (1 - pricing.casualties.assumed) * knows_harm
    )
    return FailureLosses(traffic, repair, closure, harm, closure_days, 1 - known / (repair + closure + harm))
