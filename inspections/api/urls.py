from rest_framework.routers import SimpleRouter

from inspections.api import new_slopes, views
from inspections.field.api import FieldSlopeViewSet

router = SimpleRouter()
router.register("field-slopes", FieldSlopeViewSet, basename="field-slope")
router.register("new-slopes", new_slopes.NewSlopeViewSet)
router.register("urgent-reports", views.UrgentReportViewSet)
router.register("failures", views.FailureViewSet)
router.register("inspections", views.InspectionViewSet)
router.register("photos", views.PhotoViewSet)
