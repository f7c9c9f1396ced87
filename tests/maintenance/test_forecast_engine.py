from dataclasses import replace

import numpy as np
import pytest

from benchmarks.forecast import WORLDS, loss_in
from inspections.engine.grades import A, B, C, D
from maintenance.engine.forecast import best_value, follow, worst_first
from maintenance.engine.network import LOOK_AHEAD, Savings, Stage
from maintenance.engine.scenarios import Outlook
from scoring.engine.deterioration.chain import transition_matrix
from tests.maintenance.networks import ASSUMED, random_network


def network_of(seed, count=60, **same):
    network = random_network(np.random.default_rng(seed), count)
    return replace(network, **{name: np.full_like(getattr(network, name), value) for name, value in same.items()})


def outlook_of(network, years=10):
    draws = [replace(ASSUMED, ageing=ASSUMED.ageing * factor) for factor in (0.6, 1.5)]
    return Outlook(network, network, ASSUMED, draws, years)


def priced(seed, **same):
    return network_of(seed, **{"treat_cost": [np.nan, np.nan, 10, 50, 100], "attend_cost": 30} | same)


def test_left_alone_slopes_follow_the_chain_and_the_ungraded_stay_apart():
    network = network_of(0, kind=0)
    course = follow(best_value(network, ASSUMED), ASSUMED, 0, 7)
    ungraded, *graded = np.bincount(network.grade)
    expected = graded @ transition_matrix(ASSUMED.ageing[0], 7)
    assert [course.a[-1], course.b[-1], course.c[-1], course.d[-1]] == pytest.approx(expected)
    assert (course.ungraded == ungraded).all() and not course.spent.any()
    assert (follow(best_value(network, ASSUMED), ASSUMED, 1e9, 7).ungraded == ungraded).all()


def test_classes_of_like_slopes_have_the_course_of_the_slopes_themselves():
    network = priced(1, count=600)
    for policy in (best_value(network, ASSUMED), worst_first(network)):
        assert len(policy.condensed().network) < len(network)
        each, classes = (np.array(follow(one, ASSUMED, 2000, 12)) for one in (policy, policy.condensed()))
        assert classes == pytest.approx(each)


def test_a_measure_lasts_for_its_service_life():
    network = priced(2, count=1, grade=D, is_urgent=False, is_weak=True, strengthen_cost=200, strengthen_life=4)
    course = follow(worst_first(network), ASSUMED, 1000, 6)
    assert course.spent.tolist() == [300, 0, 0, 0, 200, 0]
    assert course.b[:5].tolist() == [1] * 5 and course.b[5] < 1


def test_a_saving_is_the_loss_of_doing_nothing_less_that_after_the_measure():
    network = priced(3, count=1, grade=C, is_urgent=False, is_weak=False, treat_life=3, kind=0)
    rates = ASSUMED.failure_rates[network.likelihood[0, Stage.STRONG, A:] - 1]
    years = np.arange(1, LOOK_AHEAD + 1)
    left = transition_matrix(ASSUMED.ageing[0], years)[:, C - A]
    repaired = transition_matrix(ASSUMED.ageing[0], (years - 3).clip(min=0))[:, B - A]
    expected = (left - repaired) @ rates @ ASSUMED.worth(LOOK_AHEAD) * network.loss
    assert Savings(network, ASSUMED).of_treating(network.grade, Stage.STRONG) == pytest.approx(expected)


def test_more_money_never_gives_more_loss_and_no_budget_is_passed():
    for seed in range(12):
        outlook = replace(outlook_of(network_of(seed, count=1 + 5 * seed), years=1 + 2 * seed), draws=[ASSUMED])
        budgets = [0, *np.geomspace(2, 5000, 8)]
        together = outlook.compare(budgets)
        assert (np.diff([one.discounted_loss for one in together.values()]) <= 0).all()
        assert all(one.course.spent.max() <= budget for budget, one in together.items())
        # Forecast one at a time, nothing forces it.
        apart = np.array([outlook.course(outlook.best_value, ASSUMED, each).expected_loss for each in budgets])
        losses = apart @ ASSUMED.worth(outlook.years)
        assert (np.diff(losses) <= 1e-4 * losses[1:]).all()


def test_the_steady_budget_is_the_least_that_ends_no_worse_than_today():
    outlook = outlook_of(priced(4))
    budget, low, high = outlook.steady()

    def holds(amount):
        course = outlook.scenario(outlook.best_value, amount).course
        held = (course.poor, course.d, course.expected_failures, course.expected_loss)
        return all(each[-1] <= each[0] for each in held)

    assert holds(budget) and not holds(0.98 * budget)
    assert low < budget < high


def test_the_steady_range_follows_what_each_draw_needs_and_not_how_it_would_decay_unfunded():
    network = priced(4, grade=B, is_urgent=False, is_weak=False)
    network.grade[:10] = D
    # Upkeep stops slopes at B, so only the first step of ageing costs money.
    draws = [
        replace(ASSUMED, ageing=ASSUMED.ageing * steps) for steps in ([2, 0.1, 1], [1, 1, 1], [1, 1.1, 1], [0.5, 1, 1])
    ]
    outlook = replace(outlook_of(network), draws=draws)
    needs = [replace(outlook, assumptions=draw, draws=[draw]).steady().budget for draw in draws]
    budget, low, high = outlook.steady()
    assert low < budget and high == max(needs)


def test_works_in_hand_are_not_in_todays_backlog():
    done = priced(7, grade=B, is_urgent=False, is_weak=False, strengthen_cost=np.nan)
    outlook = replace(outlook_of(done, years=1), today=replace(done, grade=done.grade + 1, is_weak=~done.is_weak))
    course = outlook.scenario(outlook.best_value, 0).course
    assert (course.poor[0], course.backlog[0], course.unpriced[0]) == (60, 0, 0)


def test_no_budget_holds_a_network_whose_repairs_are_unpriced():
    outlook = outlook_of(network_of(5, grade=A, treat_cost=np.nan))
    assert outlook.steady() == (None, None, None)
    assert outlook_of(outlook.network[np.arange(1)], years=5).steady().budget is None
    course = outlook.course(outlook.best_value, ASSUMED, 1e9)
    assert course.unpriced[-1] > course.poor[-1] > 10


def test_the_plan_beats_worst_first_in_a_world_with_other_rates():
    for world in WORLDS.values():
        ours, worst = (loss_in(world, priced(6), ASSUMED, 200, by_value, seed=0) for by_value in (True, False))
        assert ours < worst
