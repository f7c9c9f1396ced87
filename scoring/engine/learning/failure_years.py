"""Which years a model of failures learns from, and which it is tested on. It imports no library."""

from collections.abc import Mapping

from scoring.engine.errors import EngineError, gettext_noop

FEWEST_TO_LEARN, FEWEST_TO_TEST = 40, 20
MOST_YEARS = 15


def split_years(failures_in: Mapping[int, int]) -> tuple[range, range]:
    """The earlier years and the later ones, which hold about a third of the failures.

    Years before the first failure and after the last are left out: most likely nobody's record covers them.
    """
    last = max(failures_in, default=0)
    years = range(min((year for year in failures_in if year > last - MOST_YEARS), default=0), last + 1)
    counts = [failures_in.get(year, 0) for year in years]

    def lacking(place: int) -> int:
        return max(FEWEST_TO_LEARN - sum(counts[:place]), 0) + max(FEWEST_TO_TEST - sum(counts[place:]), 0)

    place = min(range(1, len(years) + 1), key=lambda at: (lacking(at), abs(sum(counts[at:]) - sum(counts) / 3)))
    if more := lacking(place):
        raise EngineError(
            gettext_noop(
                "At least %(more)s more failures are needed: %(learn)s in earlier years to learn from, and %(test)s in "
                "later years to test on. There are %(count)s. A slope counts once in each finished calendar year, and "
                "minor falls do not count."
            ),
            more=more,
            learn=FEWEST_TO_LEARN,
            test=FEWEST_TO_TEST,
            count=sum(counts),
        )
    return years[:place], years[place:]
