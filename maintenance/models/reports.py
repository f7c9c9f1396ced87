"""What an order's owner sends from the slope to say that the work is done."""

import uuid
from decimal import Decimal

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from maintenance.choices import Decision
from maintenance.models.orders import MOST_QUANTITY, WorkOrder
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopes import quantities

USUAL_DIFFERENCE = 0.25  # of the quantity done from that ordered, as a share


class WorkReport(Record):
    access = Access(district="order__slope__district", change=OFFICE_STAFF)
    locked_after = ("order",)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)  # the sender's, so a repeat is known
    order = models.ForeignKey(WorkOrder, models.PROTECT, related_name="reports", verbose_name=_("work order"))
    finished_on = models.DateField(_("finished on"))
    quantity = models.FloatField(_("quantity"), validators=[MinValueValidator(0), MaxValueValidator(MOST_QUANTITY)])
    note = models.TextField(_("note"), blank=True, max_length=2000)
    reported_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("reported by")
    )
    reported_at = models.DateTimeField(_("received"), default=timezone.now)
    status = models.CharField(_("status"), max_length=10, choices=Decision, default=Decision.WAITING)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("decided by")
    )
    reason = models.TextField(_("reason"), blank=True)  # why it was returned

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["order"], condition=Q(status="waiting"), name="one_waiting_report_an_order")
        ]
        ordering = ["-reported_at"]
        verbose_name = _("report of work")
        verbose_name_plural = _("reports of work")

    def __str__(self) -> str:
        return str(self.order)

    def audited_slope_id(self) -> int:
        return self.order.slope_id

    @property
    def unit(self) -> Words:
        return self.order.unit

    @property
    def is_far_from_order(self) -> bool:
        ordered = self.order.quantity
        return ordered is not None and abs(self.quantity - ordered) > USUAL_DIFFERENCE * ordered

    @property
    def estimate_if_accepted(self) -> Decimal | None:
        return self.order.estimate_for(self.quantity)


class WorkPhoto(models.Model):
    access = Access(district="report__order__slope__district")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    report = models.ForeignKey(WorkReport, models.PROTECT, related_name="photos")
    file = models.FileField(_("photo"), upload_to="work_photos/%Y/%m")
    taken_at = models.DateTimeField(_("taken"), null=True)
    longitude = quantities.LONGITUDE.field()
    latitude = quantities.LATITUDE.field()

    class Meta:
        verbose_name = _("photo")
        verbose_name_plural = _("photos")

    def __str__(self) -> str:
        return str(self.report)

    def get_absolute_url(self) -> str:
        return reverse("api:workphoto-file", args=[self.pk])

    @property
    def caption(self) -> Words:
        return _("Photo of the work")
