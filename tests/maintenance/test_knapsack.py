import random
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from maintenance.engine import knapsack


def brute_force(chains, budget):
    totals = (knapsack.total(chains, taken) for taken in product(*(range(len(chain) + 1) for chain in chains)))
    return max(gain for cost, gain in totals if cost <= budget)


def check(chains, budget):
    choice = knapsack.best(chains, budget)
    cost, gain = knapsack.total(chains, choice.taken)
    assert cost <= budget
    assert gain == brute_force(chains, budget) <= choice.bound


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 12)), max_size=3), max_size=5), st.integers(0, 99)
)
def test_the_choice_matches_brute_force_and_never_passes_the_budget(chains, budget):
    check(chains, budget)


def test_it_matches_brute_force_with_large_costs_and_a_budget_one_cent_short_of_a_good_choice():
    rng = random.Random(7)
    for _ in range(40):
        top = 10 ** rng.randint(3, 11)
        chains = [[(rng.randint(1, top), rng.randint(0, 20)) for _ in range(rng.randint(1, 2))] for _ in range(7)]
        enough = knapsack.total(chains, knapsack.best(chains, 2 * top).taken)[0]
        check(chains, enough)
        check(chains, max(0, enough - 1))


def test_it_beats_both_worst_first_and_best_value_first():
    chains = [[(6, 7)], [(5, 5)], [(5, 5)]]
    assert knapsack.in_order(chains, 10) == [1, 0, 0]
    assert knapsack.best(chains, 10).taken == [0, 1, 1]


def test_a_cheap_step_is_not_taken_without_the_dear_one_before_it():
    assert knapsack.best([[(100, 0), (1, 20)], [(10, 1)]], 50).taken == [0, 1]
