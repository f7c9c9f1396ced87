from rest_framework.routers import SimpleRouter

from slopeasset.common.api import activity

router = SimpleRouter()
router.register("jobs", activity.JobViewSet)
router.register("audit-log", activity.AuditEntryViewSet)
