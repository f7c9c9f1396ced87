"""The chain as visits show it. A visit may misread the true grade, and works that nobody recorded may mend a slope.

Without those two, every rating that rises would have to be dropped, and every one that falls taken as ageing.
One kind of slope has a vector of parameters, each a logarithm. Functions take any number of such vectors.
"""

import numpy as np

from scoring.engine.deterioration.chain import GRADES, exponential, generator
from scoring.engine.deterioration.visits import DAYS_A_YEAR, Link, Visits

# The parts of a vector.
WORSENING = slice(0, 3)  # the yearly rates from A to B, B to C and C to D
MENDING = slice(3, 9)  # the yearly rates at which unrecorded works bring each grade to each better one
READ_WORSE = slice(9, 12)  # the odds that A, B and C are read one grade too bad
READ_BETTER = slice(12, 15)  # the odds that B, C and D are read one grade too good
AT_FIRST = slice(15, 18)  # the odds of B, C and D against A at a slope's first visit
AFTER_WORKS = slice(18, 21)  # the same, at the first visit after recorded works
PARAMETERS = 21
# The time between visits is counted in weeks, so that one table of matrices serves them all.
WEEK, MOST_WEEKS = 7, 5200


def reading_matrix(parameters: np.ndarray) -> np.ndarray:
    """Entry [..., i, j] is the chance that true grade i is read as j. To be two grades out takes two slips."""
    worse, better = (_from_a(parameters[..., part]).cumsum(axis=-1) for part in (READ_WORSE, READ_BETTER))
    too_bad, too_good = worse[..., None, :] - worse[..., None], better[..., None] - better[..., None, :]
    return _shares(np.exp(np.triu(too_bad) + np.tril(too_good)))


def true_grades(parameters: np.ndarray, read: int) -> np.ndarray:
    """The chance of each true grade, for a slope of which one reading is all that is known."""
    return _shares(np.exp(_from_a(parameters[..., AT_FIRST])) * reading_matrix(parameters)[..., read])


def moves(parameters: np.ndarray, years: np.ndarray | float) -> np.ndarray:
    """As `transition_matrix`, but with unrecorded works."""
    worsening = generator(np.exp(parameters[..., WORSENING]))
    mending, (worse, better) = np.zeros_like(worsening), np.tril_indices(GRADES, -1)
    mending[..., worse, better] = np.exp(parameters[..., MENDING])
    rates = worsening + mending - mending.sum(axis=-1, keepdims=True) * np.eye(GRADES)
    return exponential(rates * np.asarray(years)[..., None, None])


def follow(parameters: np.ndarray, visits: Visits) -> tuple[np.ndarray, np.ndarray]:
    """The forward algorithm, for several vectors at once, on at least one visit.

    Gives each run's log-likelihood as [run, vector], and its true grade at its last visit as [run, grade, vector].
    """
    lengths = visits.lasts - visits.firsts + 1
    # With the longest first, the runs that are still going at any step are a slice.
    order = np.argsort(-lengths, kind="stable")
    firsts, lengths = visits.firsts[order], lengths[order]
    gaps = np.minimum(np.diff(visits.days // WEEK, prepend=0), MOST_WEEKS)
    after_weeks = _weekly_moves(parameters, gaps[visits.pairs].max(initial=0))
    chance_of_reading = reading_matrix(parameters).T
    at_first, after_works = (_shares(np.exp(_from_a(parameters[:, part]))).T for part in (AT_FIRST, AFTER_WORKS))
    beliefs = np.where((visits.links[firsts] == Link.FIRST)[:, None, None], at_first, after_works)
    likelihoods = np.zeros((len(firsts), len(parameters)))
    for step in range(lengths[0]):
        going = np.count_nonzero(lengths > step)
        places, belief = firsts[:going] + step, beliefs[:going]
        if step:
            belief = np.einsum("rip,rijp->rjp", belief, after_weeks[gaps[places]])
        belief = belief * chance_of_reading[visits.grades[places]]
        chance = belief.sum(axis=1)
        beliefs[:going] = belief / chance[:, None]
        likelihoods[:going] += np.log(chance)
    as_given = np.argsort(order)
    return likelihoods[as_given], beliefs[as_given]


def next_readings(parameters: np.ndarray, visits: Visits, days: np.ndarray) -> np.ndarray:
    """For each run, the chance of each grade being read on its entry in `days`. `parameters` has a row a kind."""
    lasts = visits.lasts
    chances, years = np.empty((len(lasts), GRADES)), (days - visits.days[lasts]) / DAYS_A_YEAR
    for kind in np.unique(visits.kinds):
        its, runs = parameters[kind], visits.kinds[lasts] == kind
        _likelihoods, beliefs = follow(its[None], visits.where(visits.kinds == kind))
        chances[runs] = np.einsum("ri,rij->rj", beliefs[..., 0], moves(its, years[runs])) @ reading_matrix(its)
    return chances


def _weekly_moves(parameters: np.ndarray, weeks: int) -> np.ndarray:
    """As [weeks, from, to, vector], from no weeks to at least so many. Each pass doubles the table."""
    table, leap = np.tile(np.eye(GRADES), (len(parameters), 1, 1)), moves(parameters, WEEK / DAYS_A_YEAR)
    for _ in range(int(weeks).bit_length()):
        table, leap = np.concatenate([table, table @ leap], axis=1), leap @ leap
    return np.ascontiguousarray(np.moveaxis(table.reshape(len(parameters), -1, GRADES, GRADES), 0, -1))


def _from_a(logarithms: np.ndarray) -> np.ndarray:
    """With a zero in front, for grade A."""
    return np.concatenate([np.zeros_like(logarithms[..., :1]), logarithms], axis=-1)


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)
