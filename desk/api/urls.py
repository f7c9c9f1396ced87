from rest_framework.routers import SimpleRouter

from desk.api import views

router = SimpleRouter()
router.register("loss-total", views.LossTotalViewSet, "loss-total")
