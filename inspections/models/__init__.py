from inspections.models.inspections import Inspection, UrgentReport
from inspections.models.limits import IndicatorRule
from inspections.models.photos import Photo
from inspections.models.receipts import Receipt
from slopeasset.discovery import import_submodules

__all__ = ["IndicatorRule", "Inspection", "Photo", "Receipt", "UrgentReport"]

import_submodules(__name__)
