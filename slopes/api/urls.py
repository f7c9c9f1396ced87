from rest_framework.routers import SimpleRouter

from slopes.api import custom_fields, documents, materials, views

router = SimpleRouter()
router.register("districts", views.DistrictViewSet)
router.register("routes", views.RouteViewSet)
router.register("stretches", views.StretchViewSet)
router.register("custom-fields", custom_fields.CustomFieldViewSet)
router.register("slopes", views.SlopeViewSet)
# Not under slopes/, where any word may be a code.
router.register("bulk/slopes", views.BulkSlopeViewSet, basename="bulk-slope")
router.register("assessments", views.AssessmentViewSet)
router.register("documents", documents.DocumentViewSet)
router.register("materials", materials.LibraryMaterialViewSet)
