"""Short ways to store records. Saving one re-scores its slope, as it does in use."""

from datetime import timedelta

from django.utils import timezone

from inspections.models import Inspection
from inspections.starter import STARTER
from scoring.models import Flag, Score
from slopes.models import Slope

# Its factor of safety is about 2.
FIRM = {"unit_weight": 20, "cohesion": 25, "friction_angle": 30, "slope_angle": 30, "height": 12, "ru": 0.1}
# Its factor of safety is about 0.7.
WEAK = FIRM | {"cohesion": 8, "friction_angle": 20, "slope_angle": 40, "ru": 0.3}
NO_DEFECTS = {item.code: 0 for item in STARTER.weighted if not item.is_of_site}
SOUND_SOIL = {"G1": 0, "G2": 0, "G3": "none", "G4": "dry", "G5": 0, "G6": 0}
SOUND_SUPPORTS = {"P2": 0, "P3": "sound"}


def days_ago(days):
    return timezone.localdate() - timedelta(days=days)


def make_slope(code="N-1", **fields):
    return Slope.objects.create(code=code, **FIRM | {"material": "soil", "safety_class": 1} | fields)


def with_answers(fields, answers):
    """An inspection's fields, with those that are named by an item's code laid over `answers`."""
    answers = answers | {name: value for name, value in fields.items() if name.isupper()}
    others = {name: value for name, value in fields.items() if not name.isupper()}
    return others | {"answers": {code: value for code, value in answers.items() if value is not None}}


def edit(record, **fields):
    if isinstance(record, Inspection):
        fields = with_answers(fields, record.answers)
    for name, value in fields.items():
        setattr(record, name, value)
    record.save()


def inspect(slope, ago=0, status="approved", **fields):
    """An inspection that finds no defect of the works but those given. None is not seen."""
    # Now, so that it answers a visit that was just called. Files hold whole seconds.
    made = timezone.localtime() + timedelta(seconds=Inspection.objects.filter(slope=slope).count())
    later_each_time = made.time().replace(microsecond=0)
    given = with_answers({"time": later_each_time} | fields, NO_DEFECTS)
    return Inspection.objects.create(slope=slope, date=days_ago(ago), status=status, **given)


def score_of(slope):
    return Score.objects.get(slope=slope)


def reason_codes(slope):
    return [reason["code"] for reason in score_of(slope).reasons]


def open_causes(slope):
    return set(Flag.objects.filter(slope=slope, cleared_at=None).values_list("cause", flat=True))
