from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from scoring.models import Score
from scoring.reasons import as_text
from slopeasset.navigation import MenuItem, Section
from slopeasset.pages import DistrictFilter, ReadOnlyAdmin


@admin.register(Score)
class ScoreAdmin(ReadOnlyAdmin):
    menu = (MenuItem(Section.RISK, 20, "format_list_numbered"),)
    list_display = ("code", "tier", "risk", "stability_state", "health_grade", "why")
    list_filter = ("needs_measures", "needs_assessment", DistrictFilter, "health_grade")
    search_fields = ("code", "slope__name")

    @admin.display(description=_("reasons"))
    def why(self, score: Score) -> str:
        return as_text(score.reasons)
