from rest_framework.routers import SimpleRouter

from slopeasset.tabular.api import views

router = SimpleRouter()
router.register("imports", views.ImportViewSet)
