import secrets
from collections.abc import Collection
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.bulk import among
from slopeasset.common.locks import RowsHeld, unless_rows_are_held
from slopeasset.common.names import alike_key
from slopeasset.common.records import Record
from slopes import quantities
from slopes.benches import validate_benches
from slopes.choices import Material, Side, SlopeType
from slopes.models.districts import District
from slopes.models.revisions import NewRevision, OwedRevision
from slopes.signals import announce


def new_revision() -> int:
    # Random, not counted, so that saving a stale copy of a slope cannot bring an old revision back.
    return secrets.randbits(62)


def touch(slope_ids: Collection[int]) -> None:
    """Mark slopes as changed. Call it in the transaction that changes their records."""
    Slope.objects.filter(pk__in=among(slope_ids)).update(revision=new_revision())
    note_new_revisions(slope_ids)


def note_new_revisions(slope_ids: Collection[int]) -> None:
    """Call it in every transaction that gives slopes a revision."""
    NewRevision.add(slope_ids)
    announce(slope_ids)


def touch_without_waiting(slope_ids: Collection[int]) -> None:
    """As `touch`, for news that must not wait for an import. It may leave the slopes unlocked."""
    try:
        with unless_rows_are_held():
            touch(slope_ids)
    except RowsHeld:
        OwedRevision.add(slope_ids)


def validate_not_future(day: date) -> None:
    if day > timezone.localdate():
        raise ValidationError(_("This date is in the future."))


def code_of_position(east: float, north: float) -> str:
    return f"{'NS'[north < 0]}{abs(north):.5f}-{'EW'[east < 0]}{abs(east):.5f}"


def chainage_text(metres: float) -> str:
    kilometres, rest = divmod(round(metres), 1000)
    return f"K{kilometres}+{rest:03d}"


class Route(Record):
    """A road, railway or waterway. It may cross many districts."""

    access = Access(add=OFFICE_STAFF, change=OFFICE_STAFF)

    name = models.CharField(_("name"), max_length=100, unique=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("route")
        verbose_name_plural = _("routes")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        names = dict(Route.objects.values_list("pk", "name"))
        if self.name in names.values():
            return  # it is unchanged, or else the field's own check refuses it
        for pk, name in names.items():
            if pk != self.pk and alike_key(name) == alike_key(self.name):
                message = _("“%(name)s” is already stored, and differs only in case, spacing or width. Use that one.")
                raise ValidationError({"name": message % {"name": name}})


class Slope(Record):
    access = Access(district="district", add=OFFICE_STAFF, change=OFFICE_STAFF)
    unaudited_fields = ("revision",)

    code = models.CharField(_("code"), max_length=100, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    district = models.ForeignKey(District, models.PROTECT, null=True, blank=True, verbose_name=_("district"))
    route = models.ForeignKey(Route, models.PROTECT, null=True, blank=True, verbose_name=_("route"), db_index=False)
    chainage_start = quantities.CHAINAGE_START.field()
    chainage_end = quantities.CHAINAGE_END.field()
    side = models.CharField(_("side"), max_length=5, choices=Side, blank=True)
    longitude = quantities.LONGITUDE.field()
    latitude = quantities.LATITUDE.field()
    outline = models.JSONField(_("outline (GeoJSON geometry)"), null=True, blank=True)

    slope_type = models.CharField(_("kind of slope"), max_length=10, choices=SlopeType, blank=True)
    material = models.CharField(_("material"), max_length=20, choices=Material, blank=True)
    safety_class = quantities.SAFETY_CLASS.field()
    consequence = quantities.CONSEQUENCE.field()
    temporary = models.BooleanField(_("temporary"), null=True, blank=True)
    prior_likelihood = quantities.PRIOR_LIKELIHOOD.field()
    prior_rated_on = models.DateField(
        _("earlier rating made on"), null=True, blank=True, validators=[validate_not_future]
    )

    height = quantities.HEIGHT.field()
    slope_angle = quantities.SLOPE_ANGLE.field()
    length = quantities.LENGTH.field()
    benches = models.CharField(
        _("benches"),
        max_length=200,
        blank=True,
        validators=[validate_benches],
        help_text=_("Each bench as height@face, from the toe up: 8@1:0.75/8@1:1. A face may be in degrees."),
    )
    berm_width = quantities.BERM_WIDTH.field()
    unit_weight = quantities.UNIT_WEIGHT.field()
    cohesion = quantities.COHESION.field()
    friction_angle = quantities.FRICTION_ANGLE.field()
    ru = quantities.RU.field()
    kh = quantities.KH.field()
    firm_base_depth = quantities.FIRM_BASE_DEPTH.field()
    storm_ru = quantities.STORM_RU.field()
    saturated_unit_weight = quantities.SATURATED_UNIT_WEIGHT.field()
    saturated_cohesion = quantities.SATURATED_COHESION.field()
    saturated_friction_angle = quantities.SATURATED_FRICTION_ANGLE.field()
    free_swell = quantities.FREE_SWELL.field()
    softened_cohesion = quantities.SOFTENED_COHESION.field()
    softened_friction_angle = quantities.SOFTENED_FRICTION_ANGLE.field()
    weathered_depth = quantities.WEATHERED_DEPTH.field()
    unit_weight_sd = quantities.UNIT_WEIGHT_SD.field()
    cohesion_sd = quantities.COHESION_SD.field()
    friction_angle_sd = quantities.FRICTION_ANGLE_SD.field()
    ru_sd = quantities.RU_SD.field()

    drains = models.BooleanField(_("drains"), null=True, blank=True)
    surface = models.BooleanField(_("surface protection"), null=True, blank=True)
    wall = models.BooleanField(_("retaining wall or piles"), null=True, blank=True)
    anchors = models.BooleanField(_("anchors"), null=True, blank=True)
    datum_reset_on = models.DateField(
        _("wall datum reset on"),
        null=True,
        blank=True,
        validators=[validate_not_future],
        help_text=_("After completed works. Sliding and settlement measured before this day no longer count."),
    )
    stabilised_on = models.DateField(
        _("stabilised on"),
        null=True,
        blank=True,
        validators=[validate_not_future],
        help_text=_("When stabilising works were last finished. Earlier failures no longer raise its likelihood."),
    )

    extra = models.JSONField(_("other columns"), default=dict, blank=True)
    original_text = models.JSONField(_("original text of interpreted values"), default=dict, blank=True)
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("A retired slope keeps its records, but leaves the lists.")
    )
    registered_on = models.DateField(_("registered on"), default=timezone.localdate, editable=False)
    revision = models.BigIntegerField(default=new_revision, editable=False)

    class Meta:
        indexes = [
            models.Index(fields=["route", "chainage_start"], name="slope_along_route"),
            models.Index(fields=["longitude", "latitude"], name="slope_position"),
        ]
        verbose_name = _("slope")
        verbose_name_plural = _("slopes")

    def __str__(self) -> str:
        return self.code

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.revision = new_revision()
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = [*kwargs["update_fields"], "revision"]
        with transaction.atomic():
            super().save(*args, **kwargs)
            note_new_revisions([self.pk])

    def get_absolute_url(self) -> str:
        return reverse("admin:scoring_score_change", args=[self.pk])

    def clean(self) -> None:
        if (self.longitude is None) != (self.latitude is None):
            raise ValidationError(_("Give both longitude and latitude, or neither."))

    def audited_slope_id(self) -> int:
        return self.pk

    @property
    def chainage(self) -> str:
        ends = (self.chainage_start, self.chainage_end)
        return "–".join(chainage_text(end) for end in ends if end is not None)

    @property
    def place(self) -> str:
        return " ".join(str(part) for part in (self.route, self.chainage, self.get_side_display()) if part)

    @property
    def in_brief(self) -> str:
        """What it is, as far as the register says: its kind, material, height and angle."""
        sizes = ((quantities.HEIGHT, self.height), (quantities.SLOPE_ANGLE, self.slope_angle))
        known = [quantity.with_unit(value) for quantity, value in sizes if value is not None]
        return " · ".join(filter(None, (self.get_slope_type_display(), self.get_material_display(), *known)))


class SlopeRecord(Record):
    """A record that bears on a slope's score, so saving it re-scores the slope."""

    locked_after = ("slope",)
    is_urgent_when_new = False

    slope = models.ForeignKey(Slope, models.PROTECT, verbose_name=_("slope"))

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            # The slope's row is locked first, in the order that scoring locks it.
            if self.slope_id:  # only a failure may have none
                is_urgent = self.is_urgent_when_new and self._state.adding
                (touch_without_waiting if is_urgent else touch)([self.slope_id])
            super().save(*args, **kwargs)

    @property
    def district_in_charge(self) -> int | None:
        return self.slope.district_id
