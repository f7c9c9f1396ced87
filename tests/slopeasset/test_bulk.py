"""Asking for many rows by their ids."""

from itertools import combinations

from slopeasset.common.bulk import one_of
from slopes.models import Slope
from tests.records import make_slope


def test_any_choice_of_ids_finds_its_own_rows_and_no_others(db):
    stored = [make_slope(f"S-{number}").pk for number in range(5)]
    for count in range(len(stored) + 1):
        for chosen in combinations(stored, count):
            for ids in (chosen, chosen[::-1] * 2, {*chosen, stored[-1] + 1}, {*chosen, 2**40}):
                assert {slope.pk for slope in Slope.objects.filter(one_of("pk", ids))} == set(chosen)
