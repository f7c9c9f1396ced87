"""Small pieces of the manager's pages."""

from django import template
from django.forms import BoundField
from django.utils.formats import number_format
from django.utils.html import escape
from django.utils.safestring import mark_safe

register = template.Library()


@register.filter
def grouped(number: int) -> str:
    return number_format(number, force_grouping=True)


@register.filter
def short(value: float) -> str:
    return f"{value:g}"


@register.filter
def options(field: BoundField) -> str:
    """A select's options. Django's widget renders a template for each, which is slow for hundreds of districts."""
    chosen = str(field.value() or "")
    return mark_safe(
        "".join(
            f'<option value="{escape(value)}"{" selected" * (str(value) == chosen)}>{escape(label)}</option>'
            for value, label in field.field.choices  # type: ignore[attr-defined]
        )
    )
