from django.contrib.auth.decorators import login_required
from django.urls import path, re_path
from django.utils.module_loading import autodiscover_modules
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from slopeasset.rest.routing import router
from slopeasset.rest.views import ANY_CODE, no_such_address

autodiscover_modules("api")

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    # The split viewer has no inline script. A person who opens it is sent to sign in, not given a 401.
    path("docs/", login_required(SpectacularSwaggerSplitView.as_view(url_name="api:schema")), name="docs"),
    *router.urls,
    # Without this, a POST that lacks its last slash is redirected, and clients repeat it as a GET that succeeds.
    re_path(f"^(?P<unknown>{ANY_CODE})$", no_such_address),
]
