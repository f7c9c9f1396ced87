from django_filters.rest_framework import BooleanFilter, CharFilter, FilterSet

from monitoring.models import Instrument
from slopeasset.common.api.filtersets import SlopeRecordFilter


class AlarmFilter(SlopeRecordFilter):
    instrument = CharFilter("instrument__code", help_text="The instrument's code.")
    open = BooleanFilter("cleared_at", "isnull")


class InstrumentFilter(FilterSet):
    slope = CharFilter("slope__code", help_text="The slope's code.")

    class Meta:
        model = Instrument
        fields = ["kind", "retired"]
