"""The pages on which an instrument's readings are listed, corrected, withdrawn and restored."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext as _

from monitoring.forms import CorrectionForm, ReadingQueryForm, SpanForm
from monitoring.models import Alarm, Instrument
from monitoring.services import corrections
from monitoring.services.reading_pages import page_of
from monitoring.services.series import FOREVER, moment, seconds
from slopeasset.accounts.access import may, user_of, visible
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.types import Values


class Chosen(NamedTuple):
    """One reading, as the list showed it."""

    instrument: Instrument
    time: int
    value: float

    @property
    def at(self) -> datetime:
        return moment(self.time)

    def last_time(self, until: datetime | None) -> int:
        return seconds(until) if until else self.time


class ReadingPages(ScopedAdmin):
    def get_urls(self) -> list[URLPattern]:
        pages = {
            "readings": self.readings,
            "correct_reading": self.correct_reading,
            "withdraw_reading": self.withdraw_reading,
            "restore_reading": self.restore_reading,
        }
        own = [
            path(
                f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"monitoring_{self.opts.model_name}_{name}"
            )
            for name, view in pages.items()
        ]
        return [*own, *super().get_urls()]

    def readings(self, request: HttpRequest, pk: int) -> HttpResponse:
        instrument, query, user = self.visible_object(request, str(pk)), _query(request), user_of(request)
        until = FOREVER if query["until"] is None else query["until"]
        if query["day"]:
            until = seconds(datetime.combine(query["day"], datetime.max.time(), timezone.get_current_timezone()))
        return self.page(
            request,
            "monitoring/readings.html",
            _("Readings of %(code)s") % {"code": instrument.code},
            instrument=instrument,
            page=page_of(instrument, until, query["discarded"]),
            query=query,
            alarms=visible(Alarm.objects.filter(instrument=instrument, cleared_at=None), user),
            may_clear=may(user, "change", Alarm),
            may_change=instrument.is_kept_by(user),
            # Everybody sees a gauge, but not the names and notes of another district's staff.
            is_own=user.works_in(instrument.home_district_id),
        )

    def correct_reading(self, request: HttpRequest, pk: int) -> HttpResponse:
        chosen = self._chosen(request, pk)

        def act(value: float, reason: str) -> str:
            corrections.correct(chosen.instrument, chosen.time, chosen.value, value, user_of(request), reason)
            return _("The reading is corrected.")

        explanation = _("Give the value as the instrument reads it, in %(unit)s, with no datum taken off.")
        explanation %= {"unit": chosen.instrument.unit}
        return self._ask_about(request, chosen, _("Correct a reading"), act, CorrectionForm, explanation)

    def withdraw_reading(self, request: HttpRequest, pk: int) -> HttpResponse:
        chosen = self._chosen(request, pk)

        def act(until: datetime | None, reason: str) -> str:
            last = chosen.last_time(until)
            count = corrections.withdraw(chosen.instrument, chosen.time, last, user_of(request), reason)
            return _("Readings withdrawn: %(count)s") % {"count": count}

        explanation = _(
            "A withdrawn reading is kept, but counts for nothing, even if it is sent again. It can be restored."
        )
        return self._ask_about(request, chosen, _("Withdraw a reading"), act, SpanForm, explanation)

    def restore_reading(self, request: HttpRequest, pk: int) -> HttpResponse:
        chosen = self._chosen(request, pk)

        def act(until: datetime | None, reason: str) -> str:
            count = corrections.restore(chosen.instrument, chosen.time, chosen.last_time(until), reason)
            return _("Readings restored: %(count)s") % {"count": count}

        explanation = _("It will count again, and may raise an alarm or call visits.")
        return self._ask_about(request, chosen, _("Restore a reading"), act, SpanForm, explanation)

    def _chosen(self, request: HttpRequest, pk: int) -> Chosen:
        instrument, query = self.visible_object(request, str(pk)), _query(request)
        if not instrument.is_kept_by(user_of(request)):
            raise PermissionDenied
        if query["time"] is None or query["value"] is None:
            raise Http404
        return Chosen(instrument, query["time"], query["value"])

    def _ask_about(
        self,
        request: HttpRequest,
        chosen: Chosen,
        title: str,
        act: Callable[..., str],
        form_class: type[forms.Form],
        explanation: str,
    ) -> HttpResponse:
        """Ask, act, say what `act` answers, and go back to the page of the list that the person came from."""
        listed = request.GET.copy()
        del listed["time"], listed["value"]
        back = f"{chosen.instrument.readings_url}?{listed.urlencode()}"

        def act_and_return(**answers: object) -> HttpResponse:
            messages.success(request, act(**answers))
            return redirect(back)

        template = "monitoring/reading.html"
        return self.ask(request, title, act_and_return, form_class, explanation, template, chosen=chosen, back=back)


def _query(request: HttpRequest) -> Values:
    query = ReadingQueryForm(request.GET)
    if not query.is_valid():
        raise Http404
    return query.cleaned_data
