from datetime import UTC, datetime

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.views import View
from django_filters.fields import IsoDateTimeField
from django_filters.rest_framework import CharFilter, DjangoFilterBackend, FilterSet, IsoDateTimeFilter
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from slopeasset.accounts.access import in_districts, user_of
from slopeasset.accounts.districts import ids_within_named
from slopeasset.common.api.pagination import PageRequest


class MomentField(IsoDateTimeField):
    def clean(self, value: str | None) -> datetime | None:
        # In UTC, since PostgreSQL refuses a zone more than 16 hours off.
        try:
            return (moment := super().clean(value)) and moment.astimezone(UTC)
        except OverflowError:
            raise forms.ValidationError(self.error_messages["invalid"]) from None


class MomentFilter(IsoDateTimeFilter):
    field_class = MomentField


class DistrictFilter(CharFilter):
    """The rows of a district and of all that lie in it, for any model whose access goes by district."""

    def __init__(self) -> None:
        super().__init__(help_text="The district's path, or its name if no other of yours has it.")

    def filter(self, rows: QuerySet, name: str) -> QuerySet:
        if not name:
            return rows
        return rows.filter(in_districts(rows.model, ids_within_named(name, user_of(self.parent.request))))


class SlopeRecordFilter(FilterSet):
    slope = CharFilter("slope__code", help_text="The slope's code.")
    district = DistrictFilter()


class FilterBackend(DjangoFilterBackend):
    """Refuses a parameter that the list does not know, since a mistyped filter would return every row."""

    def filter_queryset(self, request: Request, queryset: QuerySet, view: View) -> QuerySet:
        if getattr(view, "action", None) == "list":
            filters = getattr(self.get_filterset_class(view, queryset), "base_filters", ())
            known = {*filters, *PageRequest().fields, *getattr(view, "other_parameters", ())}
            if unknown := request.query_params.keys() - known:
                message = _("Unknown parameter. This list takes: %(names)s.") % {"names": ", ".join(sorted(known))}
                raise ValidationError({name: [message] for name in sorted(unknown)})
        return super().filter_queryset(request, queryset, view)
