from rest_framework.routers import SimpleRouter

from monitoring.api import rain, views

router = SimpleRouter()
router.register("alarms", views.AlarmViewSet)
router.register("instruments", views.InstrumentViewSet)
router.register("rain-forecasts", rain.RainForecastViewSet)
router.register("rain-triggers", rain.RainTriggerViewSet)
router.register("readings", views.ReadingViewSet)
