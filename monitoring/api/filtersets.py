from django.db.models import QuerySet
from django_filters.rest_framework import BooleanFilter, CharFilter, FilterSet

from monitoring.models import Alarm, Instrument
from slopeasset.accounts.access import in_districts
from slopeasset.common.api.filtersets import SlopeRecordFilter
from slopes.models import District


class AlarmFilter(SlopeRecordFilter):
    instrument = CharFilter("instrument__code", help_text="The instrument's code.")
    open = BooleanFilter("cleared_at", "isnull")
    district = CharFilter(method="by_district", help_text="The district's name.")

    def by_district(self, alarms: QuerySet[Alarm], field: str, name: str) -> QuerySet[Alarm]:
        """The alarm of a gauge on no slope has districts too."""
        return alarms.filter(in_districts(Alarm, [district.pk for district in District.objects.filter(name=name)]))


class InstrumentFilter(FilterSet):
    slope = CharFilter("slope__code", help_text="The slope's code.")

    class Meta:
        model = Instrument
        fields = ["kind", "retired"]
