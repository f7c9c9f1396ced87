from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from monitoring import quantities
from monitoring.choices import Kind
from monitoring.engine import DAY, HOUR
from monitoring.signals import instrument_saved
from slopeasset.accounts.access import OFFICE_STAFF, READING_POSTERS, Access, Shared, visible
from slopeasset.accounts.models import User
from slopeasset.common.records import Record
from slopes.models import District, Slope
from slopes.quantities import LATITUDE, LONGITUDE

USUAL_REACH_KM = 10
# Import options by name, as JSON, with the `header` of the column for which those of one column were given.
FileChoices = dict[str, Any]


class Instrument(Record):
    access = Access(
        district="slope__district",
        district_without_slope="district",
        shared=Shared(Q(kind=Kind.RAIN)),  # rain crosses the borders of districts
        add=OFFICE_STAFF,
        change=OFFICE_STAFF,
    )

    unaudited_fields = ("last_totals",)

    code = models.CharField(_("code"), max_length=100, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, db_index=True)
    slope = models.ForeignKey(
        Slope, models.PROTECT, null=True, blank=True, related_name="instruments", verbose_name=_("slope")
    )
    district = models.ForeignKey(
        District,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("district"),
        help_text=_("The district that looks after a gauge which stands on no slope."),
    )
    longitude = LONGITUDE.field()
    latitude = LATITUDE.field()
    warning = quantities.WARNING.field()
    alarm = quantities.ALARM.field()
    rate_warning = quantities.RATE_WARNING.field()
    rate_alarm = quantities.RATE_ALARM.field()
    datum = quantities.DATUM.field()
    reach = quantities.REACH.field()
    interval = quantities.INTERVAL.field()
    silent_after = quantities.SILENT_AFTER.field()
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("It keeps its readings and any open alarm, but is no longer checked.")
    )
    # An inclinometer's readings are those of its depths, each of which is an instrument.
    borehole = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="depths", verbose_name=_("inclinometer")
    )
    depth = models.FloatField(_("depth (m)"), null=True, editable=False)
    file_choices = models.JSONField(_("how its files are read"), default=dict, editable=False)
    # The time and running total at which each of a gauge's last few files ended. The next file counts on from there.
    last_totals = models.JSONField(default=list, editable=False)
    registered_at = models.DateTimeField(_("registered"), default=timezone.now, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["borehole", "depth"], name="one_series_at_a_depth")]
        verbose_name = _("instrument")
        verbose_name_plural = _("instruments")

    def __str__(self) -> str:
        return self.code

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            former = list(Instrument.objects.select_for_update(no_key=True).filter(pk=self.pk))
            super().save(*args, **kwargs)
            instrument_saved.send(Instrument, instrument_ids=[self.pk], former=former)
        self._state.fields_cache.pop("state", None)

    def get_absolute_url(self) -> str:
        return self.page_url("change")

    def page_url(self, page: str) -> str:
        return reverse(f"admin:monitoring_{'gauge' if self.is_gauge else 'instrument'}_{page}", args=[self.pk])

    @property
    def readings_url(self) -> str:
        return self.page_url("readings")

    def clean(self) -> None:
        if (self.longitude is None) != (self.latitude is None):
            raise ValidationError(_("Give both longitude and latitude, or neither."))
        if self.kind and not self.is_gauge and self.slope_id is None:
            raise ValidationError({"slope": _("Name the slope that this instrument is on.")})
        if self.is_gauge and any(value is not None for value in (self.rate_warning, self.rate_alarm, self.datum)):
            raise ValidationError(_("A rain gauge has no rates and no datum."))
        self.check_levels()
        if self.pk and self._has_readings_of_another_kind():
            raise ValidationError(_("An instrument that has readings cannot change its kind."))

    def check_levels(self) -> None:
        for lower, higher in (("warning", "alarm"), ("rate_warning", "rate_alarm")):
            levels = [level for level in (getattr(self, lower), getattr(self, higher)) if level is not None]
            if levels != sorted(levels):
                raise ValidationError({higher: _("The alarm cannot be lower than the warning.")})
            if levels and levels[0] <= 0 and self.kind != Kind.WATER_LEVEL:
                raise ValidationError(_("Levels must be above 0. Movement counts in either direction."))

    def _has_readings_of_another_kind(self) -> bool:
        own = Reading.objects.filter(instrument=self.pk).exclude(instrument__kind=self.kind)
        return own[:1].exists() or self.depths.exclude(kind=self.kind).exists()

    def is_kept_by(self, user: User) -> bool:
        return visible(Instrument.objects.filter(pk=self.pk), user, "change").exists()

    def is_set_as(self, other: "Instrument") -> bool:
        """Whether the two differ in nothing but what they are called, and how their files are read."""
        no_settings = ("code", "name", "file_choices", "last_totals")
        settings = (field.attname for field in self._meta.concrete_fields if field.name not in no_settings)
        return all(getattr(self, name) == getattr(other, name) for name in settings)

    @property
    def home_district_id(self) -> int | None:
        return self.slope.district_id if self.slope else self.district_id

    @staticmethod
    def keeper_for(user: User | None) -> int | None:
        """The district for a gauge that the user adds with none, so that they can go on to load its readings."""
        if user is None or user.sees_all_districts:
            return None
        return min(user.districts.values_list("pk", flat=True), default=None)

    @property
    def is_gauge(self) -> bool:
        return self.kind == Kind.RAIN

    @property
    def unit(self) -> str:
        return quantities.READING[self.kind].unit

    @property
    def reach_km(self) -> float:
        return USUAL_REACH_KM if self.reach is None else self.reach

    def seconds_between_readings(self, observed: int | None) -> int:
        """As stated, else as observed. Until there are two readings, a day."""
        return round(self.interval * 60) if self.interval else observed or DAY

    def seconds_until_silent(self, interval: int) -> int:
        return round(self.silent_after * HOUR) if self.silent_after else max(3 * interval, DAY)


class GaugeManager(models.Manager["Gauge"]):
    def get_queryset(self) -> models.QuerySet["Gauge"]:
        return super().get_queryset().filter(kind=Kind.RAIN)


class Gauge(Instrument):
    objects = GaugeManager()  # type: ignore[misc]

    class Meta:
        proxy = True
        verbose_name = _("rain gauge")
        verbose_name_plural = _("rain gauges")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind = Kind.RAIN


class OwnGauge(Record):
    """The gauge that a slope names, in place of those within reach."""

    access = Access(district="slope__district", add=OFFICE_STAFF, change=OFFICE_STAFF)

    slope = models.OneToOneField(Slope, models.PROTECT, related_name="own_gauge", verbose_name=_("slope"))
    gauge = models.ForeignKey(
        Gauge,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="named_by",
        verbose_name=_("rain gauge"),
        help_text=_("When blank, every gauge within reach serves the slope."),
    )

    class Meta:
        verbose_name = _("slope's own gauge")
        verbose_name_plural = _("slopes' own gauges")

    def __str__(self) -> str:
        return str(self.slope)


class Reading(models.Model):
    """A missing value has no row."""

    access = Access(district="instrument__slope__district", add=READING_POSTERS, change=OFFICE_STAFF)

    pk = models.CompositePrimaryKey("instrument", "time")
    # No constraint: instruments are never deleted, and checking one for each row would slow every load.
    instrument = models.ForeignKey(Instrument, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    # Seconds since 1970. Readings are only ever handled as arrays, and date-time objects would be most of the cost.
    time = models.BigIntegerField()
    value = models.FloatField()

    class Meta:
        verbose_name = _("reading")
        verbose_name_plural = _("readings")

    def __str__(self) -> str:
        return f"{self.value:g}"


class InstrumentState(models.Model):
    """What the readings say now. It stands apart, so that saving an instrument's settings cannot put it back."""

    instrument = models.OneToOneField(Instrument, models.PROTECT, primary_key=True, related_name="state")
    read_at = models.DateTimeField(_("last reading"), null=True)
    value = models.FloatField(null=True)  # as the levels are set: from the datum, or the rain in 24 hours
    interval = models.BigIntegerField(default=DAY)  # seconds
    velocity = models.FloatField(null=True)
    velocity_margin = models.FloatField(null=True)
    acceleration = models.FloatField(null=True)
    accelerating = models.BooleanField(default=False)
    failure_earliest = models.DateTimeField(null=True)
    failure_likeliest = models.DateTimeField(null=True)
    failure_latest = models.DateTimeField(null=True)
    warned_at = models.DateTimeField(null=True)  # the last reading at a warning level, while the warning holds
    water_level = models.FloatField(null=True)  # as scoring uses it
    silent_from = models.DateTimeField(null=True, db_index=True)
    silent = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.instrument)

    @property
    def is_warning(self) -> bool:
        return self.warned_at is not None

    @property
    def is_moving(self) -> bool:
        """Whether the velocity is more than noise could give."""
        return abs(self.velocity or 0) > (self.velocity_margin or 0)
