from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from scoring.views import metrics
from slopeasset.accounts import views
from slopeasset.accounts.language import choose_language
from slopeasset.project.views import healthz, home, view_on_site

urlpatterns = [
    path("", home, name="home"),
    path("login/", views.SignIn.as_view(), name="login"),
    path("admin/login/", views.SignIn.as_view()),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("language/", choose_language, name="set_language"),
    path("password/", views.ChangePassword.as_view(), name="password_change"),
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("admin/r/<int:content_type_id>/<path:object_id>/", view_on_site),
    path("admin/", admin.site.urls),
    path("field/", include("inspections.field.urls")),
    path("api/v1/", include("slopeasset.project.api_urls")),
]
