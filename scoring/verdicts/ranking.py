"""A slope's place in the risk list, as one number that an index can hold."""

from datetime import date

from scoring.choices import Tier

MARGINS, FINE, COARSE = 10_000, 10_001, 4000  # the steps that each tie-breaker is told apart by
LATEST = date(2200, 1, 1).toordinal()


def rank_of(
    tier: Tier, risk: int, consequence: int, margin: float, screening: float, recency: float, chance: float | None
) -> float:
    """Lower is worse: 100 × tier + 25 − risk, plus a fraction that breaks ties by the other arguments in turn.

    A learned chance, which has weighed the failures already, comes before the screening and replaces the recency.
    """
    if chance is None:
        fine, coarse = round((100 - screening) * 100), min(max(int((LATEST - recency) / 30.4), 0), COARSE - 1)
    else:
        # The root keeps small chances apart.
        fine, coarse = round((1 - chance**0.5) * (FINE - 1)), round((1 - screening / 100) * (COARSE - 1))
    ties = 5 - consequence
    ties = ties * MARGINS + int(margin / (1 + margin) * (MARGINS - 1))
    ties = (ties * FINE + fine) * COARSE + coarse
    return 100 * tier + 25 - risk + ties / (5 * MARGINS * FINE * COARSE)
