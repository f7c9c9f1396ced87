"""A slope's place in the risk list, as one number that an index can hold."""

from datetime import date

from scoring.choices import Tier

MARGINS, SCREENINGS, MONTHS = 10_000, 10_001, 4000  # the steps that each tie-breaker is told apart by
LATEST = date(2200, 1, 1).toordinal()


def rank_of(tier: Tier, risk: int, consequence: int, margin: float, screening: float, recency: float) -> float:
    """Lower is worse: 100 × tier + 25 − risk, plus a fraction that breaks ties by the other arguments in turn."""
    months_back = min(max(int((LATEST - recency) / 30.4), 0), MONTHS - 1)
    ties = 5 - consequence
    ties = ties * MARGINS + int(margin / (1 + margin) * (MARGINS - 1))
    ties = ties * SCREENINGS + round((100 - screening) * 100)
    ties = ties * MONTHS + months_back
    return 100 * tier + 25 - risk + ties / (5 * MARGINS * SCREENINGS * MONTHS)
