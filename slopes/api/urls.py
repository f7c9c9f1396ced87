from rest_framework.routers import SimpleRouter

from slopes.api import documents, views

router = SimpleRouter()
router.register("districts", views.DistrictViewSet)
router.register("routes", views.RouteViewSet)
router.register("stretches", views.StretchViewSet)
router.register("slopes", views.SlopeViewSet)
# Not under slopes/, where any word may be a code.
router.register("bulk/slopes", views.BulkSlopeViewSet, basename="bulk-slope")
router.register("assessments", views.AssessmentViewSet)
router.register("documents", documents.DocumentViewSet)
