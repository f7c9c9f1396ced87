from rest_framework.routers import SimpleRouter

from slopeasset.common.api import audit, jobs

router = SimpleRouter()
router.register("jobs", jobs.JobViewSet)
router.register("audit-log", audit.AuditEntryViewSet)
