from rest_framework.routers import SimpleRouter

from slopeasset.notices.api import views

router = SimpleRouter()
router.register("notices", views.NoticeViewSet)
