from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path
from django.utils.module_loading import import_string

from slopeasset import views
from slopeasset.health import healthz
from slopeasset.language_switch import choose_language

urlpatterns = [
    path("", views.home, name="home"),
    path("login/", views.SignIn.as_view(), name="login"),
    path("admin/login/", views.SignIn.as_view()),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("language/", choose_language, name="set_language"),
    path("password/", views.ChangePassword.as_view(), name="password_change"),
    path("healthz", healthz, name="healthz"),
    path("metrics", import_string("scoring.metrics.metrics"), name="metrics"),
    path("admin/r/<int:content_type_id>/<path:object_id>/", views.view_on_site),
    path("admin/", admin.site.urls),
    path("field/", include("inspections.urls")),
    path("api/v1/", include("slopeasset.api_urls")),
]
