from rest_framework.routers import SimpleRouter

from slopeasset.accounts.api import views

router = SimpleRouter()
router.register("me", views.MeViewSet, basename="me")
router.register("tokens", views.TokenViewSet)
