from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget


class ClearingForm(forms.Form):
    note = forms.CharField(label=_("What was found"), max_length=10_000, widget=UnfoldAdminTextareaWidget)
