from django import forms
from unfold.admin import TabularInline

from scoring.choices import FactorSource
from scoring.models import RequiredFactor


class RequiredFactorForm(forms.ModelForm):
    def save(self, commit: bool = True) -> RequiredFactor:
        # A figure that the agency has changed must not go on citing a standard.
        if self.instance.pk and "source" not in self.changed_data:
            self.instance.source = FactorSource.AGENCY
        return super().save(commit)


class RequiredFactorInline(TabularInline):
    model = RequiredFactor
    form = RequiredFactorForm
    fields = ("mechanism", "load_case", "safety_class", "temporary", "roads", "factor", "source")
    can_delete = False
    hide_title = True
    extra = 0
