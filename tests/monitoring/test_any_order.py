"""However readings arrive and are put right, the end is that of the right readings sent once."""

import numpy as np
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from monitoring.models import Downpour, Storm
from monitoring.services import corrections
from monitoring.services.gauges import slopes_under
from tests.monitoring.records import hours_ago, make_instrument, send_at, state_of
from tests.records import edit

SETTINGS = {
    "displacement": {"warning": 10, "alarm": 20, "rate_warning": 2, "rate_alarm": 5},
    "water_level": {"warning": 6.2, "rate_warning": 0.1},
    "rain": {"warning": 40},
}
USUAL_VALUES = {
    "displacement": [0, 0.3, 1, 4, 9, 11],
    "water_level": [5.7, 5.88, 5.95, 6.02, 6.1, 6.21],
    "rain": [0, 0, 0, 0, 2, 28, 55],
}
TYPOS = {"displacement": [15, -90], "water_level": [6.13, 61], "rain": [70, 280]}
MISTAKES = ["sent again", "corrected", "never taken", "wrongly withdrawn"]


@st.composite
def histories(draw):
    kind = draw(st.sampled_from(list(SETTINGS)))
    count = draw(st.integers(2, 24))
    usual = st.lists(st.sampled_from(USUAL_VALUES[kind]), min_size=count, max_size=count)
    values = draw(usual | usual.map(sorted))
    order = draw(st.just(range(count)) | st.permutations(range(count)))
    batches = np.split(np.array(order), sorted(draw(st.sets(st.integers(1, count - 1), max_size=6))))
    mistake = st.tuples(st.sampled_from(MISTAKES), st.sampled_from(TYPOS[kind]), st.integers(0, len(batches)))
    mistakes = draw(st.dictionaries(st.integers(0, count - 1), mistake, max_size=3))
    return kind, draw(st.sampled_from([1, 3, 6, 24])), np.array(values, dtype=float), batches, mistakes


def outcome(instrument):
    state = state_of(instrument)
    downpours = Downpour.objects.filter(gauge=instrument.pk)
    return (
        (state.read_at, state.value, state.velocity, state.warned_at, state.water_level),
        sorted(downpours.values_list("started_at", "ended_at", "level", "total")),
    )


def put_right(instrument, time, right, mistake, typo, user):
    if mistake == "sent again":
        send_at(instrument, [time], [right])
    elif mistake == "corrected":
        corrections.correct(instrument, time, typo, right, user, "A typo")
    else:
        corrections.withdraw(instrument, time, time, user, "Wrong")
        if mistake == "wrongly withdrawn":
            corrections.restore(instrument, time, time, "Right after all")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(histories())
def test_any_order_batching_and_correction_ends_as_the_right_readings_sent_once(slope, engineer, history):
    kind, every, right, batches, mistakes = history
    times, sent = hours_ago(every * np.arange(len(right))[::-1]), right.copy()
    for place, (mistake, typo, _delay) in mistakes.items():
        sent[place] = right[place] if mistake == "wrongly withdrawn" else typo
    taken = [place for place in range(len(right)) if place not in mistakes or "never taken" not in mistakes[place]]
    # Each mistake is put right after so many more batches, or at the end.
    arrives = {place: turn for turn, batch in enumerate(batches) for place in batch}

    with transaction.atomic():
        muddled, plain = (make_instrument(code, kind, slope=slope, **SETTINGS[kind]) for code in ("A", "B"))
        for turn, batch in enumerate(batches):
            send_at(muddled, times[batch], sent[batch])
            for place, (mistake, typo, delay) in mistakes.items():
                if turn == min(arrives[place] + delay, len(batches) - 1):
                    put_right(muddled, int(times[place]), right[place], mistake, typo, engineer)
        edit(muddled, name="Renamed")
        is_called = any(slopes_under(storm).exists() for storm in Storm.objects.all())
        send_at(plain, times[taken], right[taken])
        assert outcome(muddled) == outcome(plain)
        assert is_called or not Downpour.objects.exclude(storm=None).exists()
        transaction.set_rollback(True)
