from rest_framework.routers import SimpleRouter

from monitoring.api import views

router = SimpleRouter()
router.register("alarms", views.AlarmViewSet)
router.register("instruments", views.InstrumentViewSet)
router.register("readings", views.ReadingViewSet)
