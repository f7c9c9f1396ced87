from inspections.models.inspections import Inspection, UrgentReport
from inspections.models.limits import IndicatorRule
from inspections.models.photos import Photo
from inspections.models.receipts import Receipt

__all__ = ["IndicatorRule", "Inspection", "Photo", "Receipt", "UrgentReport"]
