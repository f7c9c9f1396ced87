"""Readings that are at hand stand in exactly for those that would be read back."""

from itertools import product

import numpy as np

from monitoring.services.series import FOREVER, Series, StoredSeries, add_series, read_series


def test_a_series_reads_the_same_however_many_of_its_readings_are_at_hand(meter, django_assert_num_queries):
    times, values = np.arange(10, 70, 10), np.arange(6.0)
    add_series(meter.pk, Series(times, values))
    for held, start, end, last in product((1, 3, 6), (-FOREVER, 20, 41, 70), (5, 39, 40, FOREVER), (1, 3, FOREVER)):
        stored = StoredSeries(meter.pk, Series(times[-held:], values[-held:]))
        assert np.array_equal(stored.read(start, end, last), read_series(meter.pk, start, end, last))
    with django_assert_num_queries(0):
        assert stored.read(end=50, last=2).times.tolist() == [40, 50]
