"""What each layer holds. Every layer is of points, since ArcGIS takes one kind of geometry in a layer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from django.contrib.admin.utils import get_fields_from_path
from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _

from monitoring.models import Alarm, Instrument
from scoring.choices import Tier
from scoring.tables import SCORES_EXPORT, with_marked_scores
from slopeasset.accounts.access import in_districts, visible
from slopeasset.accounts.models import User
from slopeasset.common.pagination import read_by_slope
from slopeasset.common.types import Json, Words
from slopeasset.tabular.options import FieldType
from slopes.models import CustomField, Failure, Slope
from slopes.models.incidents import URGENT
from slopes.tables import FAILURES_EXPORT

Schema = dict[str, str]
TEXT, NUMBER, WHOLE, YES_NO = ({"type": name} for name in ("string", "number", "integer", "boolean"))
DAY, MOMENT = TEXT | {"format": "date"}, TEXT | {"format": "date-time"}
# The first that fits counts, and a DateTimeField is also a DateField.
SCHEMA_OF_FIELD = {
    models.DateTimeField: MOMENT,
    models.DateField: DAY,
    models.BooleanField: YES_NO,
    models.IntegerField: WHOLE,
    models.FloatField: NUMBER,
    models.DecimalField: NUMBER,
}
SCHEMA_OF_CUSTOM_FIELD = {FieldType.NUMBER.value: NUMBER, FieldType.DATE.value: DAY, FieldType.YES_NO.value: YES_NO}


class Property(NamedTuple):
    name: str
    lookup: str
    schema: Schema
    word: Callable[..., object] | None = None


@dataclass(frozen=True)
class Layer:
    name: str
    title: Words
    model: type[models.Model]
    # From the rows that the user may see to those of the layer, each with its `east` and `north`.
    narrow: Callable[[QuerySet, User], QuerySet]
    properties: Callable[[QuerySet], list[Property]]
    date: str = ""  # the field that `datetime` filters

    def rows(self, user: User) -> QuerySet:
        return self.narrow(read_by_slope(visible(self.model._default_manager.all(), user), user), user)


def _property(rows: QuerySet, name: str, lookup: str = "") -> Property:
    lookup = lookup or name
    annotation = rows.query.annotations.get(lookup)
    field = annotation.output_field if annotation else get_fields_from_path(rows.model, lookup)[-1]
    schema = next((schema for kind, schema in SCHEMA_OF_FIELD.items() if isinstance(field, kind)), TEXT)
    return Property(name, lookup, schema)


def _slopes(slopes: QuerySet, user: User) -> QuerySet:
    # Maps are coloured by this alone, and what an old score has not seen may be an alarm.
    lists = [When(score__tier=Tier.REST, out_of_date=True, then=Value("out_of_date"))]
    lists += [When(score__tier=tier, then=Value(tier.name.lower())) for tier in Tier]
    return with_marked_scores(slopes).annotate(
        east=F("longitude"), north=F("latitude"), list=Case(*lists, default=Value("not_scored"))
    )


def _of_slopes(slopes: QuerySet) -> list[Property]:
    """Those of the scores' export, but for a slope's place in the whole list, which a page of them cannot tell."""
    exported = {name: source for name, source in SCORES_EXPORT.declared.items() if name != "priority"}
    found = [
        _property(slopes, name, source) if isinstance(source, str) else Property(name, source[0], TEXT, source[1])
        for name, source in exported.items()
    ]
    found += [_property(slopes, name) for name in ("list", "slope_type", "material", "height", "slope_angle", "length")]
    # A GIS may number its features in a column of one of these names, and ignores the case of all.
    taken = {"id", "fid", "geometry", *(one.name for one in found)}
    return found + [_custom_property(field, taken) for field in CustomField.in_use()]


def _custom_property(field: CustomField, taken: set[str]) -> Property:
    def value(extra: dict[str, Json]) -> object:
        return field.read(extra.get(field.header)).value

    # No custom field's own name holds two underscores in a row.
    name = f"custom__{field.name}" if field.name.lower() in taken else field.name
    return Property(name, "extra", SCHEMA_OF_CUSTOM_FIELD.get(field.type, TEXT), value)


def _failures(failures: QuerySet, user: User) -> QuerySet:
    return FAILURES_EXPORT.narrow(failures).annotate(
        east=Coalesce("longitude", "slope__longitude"),
        north=Coalesce("latitude", "slope__latitude"),
        urgent=Case(When(URGENT, then=True), default=False),
    )


def _of_failures(failures: QuerySet) -> list[Property]:
    columns = {
        name: source for name, source in FAILURES_EXPORT.declared.items() if name not in ("longitude", "latitude")
    }
    return [
        *(_property(failures, name, str(source)) for name, source in columns.items()),
        _property(failures, "urgent"),
    ]


def _instruments(instruments: QuerySet, user: User) -> QuerySet:
    def if_theirs(lookup: str) -> F | Case:
        """Everybody sees a gauge, but nothing of the slope or district of one that is not theirs."""
        return (
            F(lookup)
            if user.sees_all_districts
            else Case(When(in_districts(Instrument, user.district_ids), then=lookup))
        )

    # An inclinometer's depths lie on one point, so whichever is drawn on top must show their alarm.
    series = Coalesce(OuterRef("borehole"), OuterRef("pk"), output_field=models.BigIntegerField())
    alarms = visible(Alarm.objects.filter(cleared_at=None), user)
    alarms = alarms.filter(Q(instrument=series) | Q(instrument__borehole=series))
    return (
        instruments.annotate(in_alarm=Exists(alarms))
        .filter(Q(retired=False) | Q(in_alarm=True))
        .annotate(
            east=Coalesce("longitude", "borehole__longitude", if_theirs("slope__longitude")),
            north=Coalesce("latitude", "borehole__latitude", if_theirs("slope__latitude")),
            slope_code=if_theirs("slope__code"),
            district_name=Coalesce(if_theirs("slope__district__path"), if_theirs("district__path")),
            in_warning=Case(When(state__warned_at__isnull=False, then=True), default=False),
        )
    )


def _of_instruments(instruments: QuerySet) -> list[Property]:
    return [
        *(_property(instruments, name) for name in ("code", "name", "kind", "depth", "in_alarm", "in_warning")),
        _property(instruments, "slope", "slope_code"),
        _property(instruments, "district", "district_name"),
        *(_property(instruments, name, f"state__{name}") for name in ("silent", "read_at", "value", "velocity")),
    ]


LAYERS = (
    Layer("slopes", _("slopes"), Slope, _slopes, _of_slopes),
    Layer("failures", _("failures"), Failure, _failures, _of_failures, date="date"),
    Layer("instruments", _("instruments"), Instrument, _instruments, _of_instruments),
)
