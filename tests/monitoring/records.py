"""Short ways to store instruments and readings."""

import numpy as np
from django.utils import timezone

from monitoring.models import Instrument, InstrumentState
from monitoring.services.readings import receive
from monitoring.services.series import read_series, seconds
from slopeasset.notices.models import Notice


def make_instrument(code, kind, **fields):
    return Instrument.objects.create(code=code, kind=kind, **fields)


def hours_ago(hours):
    return seconds(timezone.now()) - np.rint(np.asarray(hours) * 3600).astype(int)


def send_at(instrument, times, values):
    return receive(np.full(len(values), instrument.pk), np.asarray(times), np.asarray(values, dtype=float))


def send(instrument, values, every=1, ago=0):
    """Readings `every` so many hours, the last of them `ago` hours ago."""
    return send_at(instrument, hours_ago(ago + every * np.arange(len(values))[::-1]), values)


def stored_values(instrument):
    return read_series(instrument.pk).values.tolist()


def state_of(instrument):
    return InstrumentState.objects.get(pk=instrument.pk)


def notices(kind):
    return Notice.objects.filter(kind=kind)
