"""Stretches of road: what lies below the slopes."""

import math
from typing import Self

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce, Greatest, Least
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.records import Record
from slopes import quantities
from slopes.choices import RoadClass
from slopes.extents import Extent
from slopes.models.register import Route, Slope, chainage_text


class StretchQuerySet(models.QuerySet):
    def in_use(self) -> Self:
        return self.filter(retired=False)


class Stretch(Record):
    """A length of a route. Stretches may overlap, and a slope beside several gets the worst of them."""

    # services/stretches.py lets people change only those whose slopes are all in their districts.
    access = Access(add=OFFICE_STAFF, change=OFFICE_STAFF, changed_from_districts=True)

    route = models.ForeignKey(Route, models.PROTECT, verbose_name=_("route"))
    chainage_start = quantities.CHAINAGE_START.field()  # blank is the start of the route
    chainage_end = quantities.CHAINAGE_END.field()  # blank is its end
    road_class = models.CharField(_("road class"), max_length=20, choices=RoadClass, blank=True)
    aadt = quantities.AADT.field()
    speed = quantities.SPEED.field()
    detour_km = quantities.DETOUR.field()
    gauge = models.CharField(
        _("rain gauge"),
        max_length=100,
        blank=True,
        help_text=_("The code of the gauge that measures this stretch's rain."),
    )
    extra = models.JSONField(_("other columns"), default=dict, blank=True)
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("A retired stretch is kept, but counts for nothing.")
    )

    objects = StretchQuerySet.as_manager()

    class Meta:
        verbose_name = _("stretch")
        verbose_name_plural = _("stretches")

    def __str__(self) -> str:
        return f"{self.route} {self.chainage}"

    def clean(self) -> None:
        start, end = self.ends
        if end <= start:
            raise ValidationError({"chainage_end": _("A stretch must end after it starts.")})

    @property
    def ends(self) -> Extent:
        return Extent.of_stretch(self.chainage_start, self.chainage_end)

    @property
    def chainage(self) -> str:
        return extent_text(self.ends)

    def slopes(self) -> models.QuerySet[Slope]:
        """The slopes in use that lie beside it, and those of its route that have no chainage and so may."""
        # Either end of a slope may be unknown, and they may be given in either order.
        either = Coalesce("chainage_start", "chainage_end"), Coalesce("chainage_end", "chainage_start")
        slopes = Slope.objects.filter(route=self.route_id, retired=False)
        slopes = slopes.alias(low=Least(*either), high=Greatest(*either))
        start, end = self.ends
        end = min(end, quantities.CHAINAGE_END.high)
        overlaps = Q(low__lt=end, high__gt=start) | Q(low__gte=start, high__lte=end)
        return slopes.filter(overlaps | Q(chainage_start=None, chainage_end=None))


def extent_text(extent: Extent) -> str:
    start, end = extent
    if math.isfinite(end):
        return f"{chainage_text(start)}–{chainage_text(end)}"
    return gettext("from %(chainage)s") % {"chainage": chainage_text(start)} if start else gettext("(whole route)")
