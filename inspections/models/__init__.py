from inspections.models.checklist import ChecklistItem
from inspections.models.inspections import Inspection, UrgentReport
from inspections.models.new_slopes import NewSlope
from inspections.models.photos import Photo
from inspections.models.receipts import Receipt

__all__ = ["ChecklistItem", "Inspection", "NewSlope", "Photo", "Receipt", "UrgentReport"]
