"""Form fields that several apps use.

They are not in admin/base.py because importing Unfold's admin loads every template tag, and some tags import forms.
"""

from typing import Any

from django import forms
from unfold.widgets import INPUT_CLASSES

from slopeasset.common.types import Words


def date_field(label: Words, **options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date", "class": " ".join(INPUT_CLASSES)}, "%Y-%m-%d")
    return forms.DateField(label=label, widget=widget, **options)
