from rest_framework.routers import SimpleRouter

from inspections.api import views

router = SimpleRouter()
router.register("field-slopes", views.FieldSlopeViewSet, basename="field-slope")
router.register("urgent-reports", views.UrgentReportViewSet)
router.register("failures", views.FailureViewSet)
router.register("inspections", views.InspectionViewSet)
router.register("photos", views.PhotoViewSet)
