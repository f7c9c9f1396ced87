"""The rates and prices in use, each beside where it comes from, for the page and the API."""

from typing import NamedTuple

import numpy as np

from maintenance.engine.failure_rates import Estimate
from maintenance.models import LossRules
from maintenance.services.losses import Pricing
from maintenance.services.yearly_losses import RANGE
from scoring.levels import SCALE
from slopeasset.accounts.models import User
from slopeasset.common.types import Words


class Figure(NamedTuple):
    name: str  # of its field in the rules
    starting: float
    is_starter: bool  # the starting value is ours, and not the agency's
    in_use: float
    assumed: float
    low: float | None = None
    high: float | None = None
    failures: int | None = None  # that were counted towards it
    slope_years: float | None = None

    @property
    def label(self) -> Words:
        return getattr(LossRules, self.name).field.verbose_name


def figures_in_use(pricing: Pricing, user: User) -> list[Figure]:
    """The counts behind them span every district, so only those who see every district are given those."""
    rules, record, rates = pricing.rules, pricing.record, pricing.rates
    low, high = np.quantile(rates.draws, RANGE, axis=0)

    def figure(name: str, in_use: float, assumed: float) -> Figure:
        return Figure(name, rules.value(name), getattr(rules, name) is None, in_use, assumed)

    def learned(name: str, estimate: Estimate, failures: int) -> Figure:
        return figure(name, estimate.value, estimate.assumed)._replace(failures=failures)

    figures = [
        *(
            figure(f"rate_{likelihood}", rates.rates[at], rates.assumed[at])._replace(
                low=low[at], high=high[at], failures=record.failures[at], slope_years=record.slope_years[at]
            )
            for at, likelihood in enumerate(SCALE)
        ),
        learned("repair_cost", pricing.repair, record.costs.number),
        learned("closure_hours", pricing.closure_hours, record.closures.number),
        learned("casualties", pricing.casualties, record.casualties.number),
        *(
            figure(name, rules.value(name), float(getattr(rules, name) is None))
            for name in ("detour_price", "trip_price", "casualty_price")
        ),
        figure("unknown_traffic", rules.value("unknown_traffic"), 1),
    ]
    return figures if user.sees_all_districts else [one._replace(failures=None, slope_years=None) for one in figures]
