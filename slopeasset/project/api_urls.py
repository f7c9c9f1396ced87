from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter

from desk.api import urls as desk
from desk.features import urls as features
from inspections.api import urls as inspections
from maintenance.api import urls as maintenance
from monitoring.api import urls as monitoring
from scoring.api import urls as scoring
from slopeasset.accounts.api import urls as accounts
from slopeasset.common.api import urls as common
from slopeasset.common.api.views import ANY_CODE, no_such_address
from slopeasset.notices.api import urls as notices
from slopeasset.tabular.api import urls as tabular
from slopes.api import urls as slopes

router = DefaultRouter()
# A code may end in something like ".json".
router.include_format_suffixes = False
for app in (accounts, common, tabular, notices, slopes, inspections, monitoring, scoring, maintenance, desk):
    router.registry.extend(app.router.registry)

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    # The split viewer has no inline script. A person who opens it is sent to sign in, not given a 401.
    path("docs/", login_required(SpectacularSwaggerSplitView.as_view(url_name="api:schema")), name="docs"),
    *router.urls,
    *features.urlpatterns,
    # Without this, a POST that lacks its last slash is redirected, and clients repeat it as a GET that succeeds.
    re_path(f"^(?P<unknown>{ANY_CODE})$", no_such_address),
]
