from typing import Any

from django.utils.translation import gettext as _
from django_filters.rest_framework import CharFilter, DjangoFilterBackend, FilterSet
from rest_framework.exceptions import ValidationError

from slopeasset.rest.paging import PageRequest


class SlopeRecordFilter(FilterSet):
    slope = CharFilter("slope__code", help_text="The slope's code.")
    district = CharFilter("slope__district__name", help_text="The district's name.")


class FilterBackend(DjangoFilterBackend):
    """Refuses a parameter that the list does not know, since a mistyped filter would return every row."""

    def filter_queryset(self, request: Any, queryset: Any, view: Any) -> Any:
        if getattr(view, "action", None) == "list":
            filters = getattr(self.get_filterset_class(view, queryset), "base_filters", ())
            known = {*filters, *PageRequest().fields, *getattr(view, "other_parameters", ())}
            if unknown := request.query_params.keys() - known:
                message = _("Unknown parameter. This list takes: %(names)s.") % {"names": ", ".join(sorted(known))}
                raise ValidationError({name: [message] for name in sorted(unknown)})
        return super().filter_queryset(request, queryset, view)
