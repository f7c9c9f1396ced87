from inspections.models.inspections import Inspection, UrgentReport
from inspections.models.limits import IndicatorRule
from slopeasset.discovery import import_submodules

__all__ = ["IndicatorRule", "Inspection", "UrgentReport"]

import_submodules(__name__)
