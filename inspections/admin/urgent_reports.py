from django.contrib import admin

from inspections.models import UrgentReport
from slopeasset.navigation import MenuItem, Section
from slopes.admin.evidence import IncidentAdmin


@admin.register(UrgentReport)
class UrgentReportAdmin(IncidentAdmin):
    menu = (MenuItem(Section.FIELD, 30, "emergency_home"),)
