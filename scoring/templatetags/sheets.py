from django import template
from django.db.models import QuerySet

from scoring.models import CalculationSheet
from slopeasset.accounts.access import visible

register = template.Library()
SHOWN = 5


@register.simple_tag(takes_context=True)
def sheets(context: template.Context, **conditions: object) -> QuerySet[CalculationSheet]:
    """The newest that meet the conditions."""
    found = visible(CalculationSheet.objects.filter(**conditions), context["request"].user)
    return found.select_related("assessment").defer("pages").order_by("-pk")[:SHOWN]
