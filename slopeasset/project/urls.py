from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from scoring.views import metrics
from slopeasset.accounts import views
from slopeasset.accounts.language import choose_language
from slopeasset.accounts.sign_on import views as sign_on
from slopeasset.notices.password_reset import AskForReset
from slopeasset.project.views import healthz, home, server_error, view_on_site

handler500 = server_error
urlpatterns = [
    path("", home, name="home"),
    path("login/", views.SignIn.as_view(), name="login"),
    path("login/sso/", sign_on.start, name="sign_on"),
    path("login/sso/callback/", sign_on.finish, name="sign_on_callback"),
    path("admin/login/", views.SignIn.as_view()),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("language/", choose_language, name="set_language"),
    path("password/", views.ChangePassword.as_view(), name="password_change"),
    path("password/reset/", AskForReset.as_view(), name="password_reset"),
    path("password/reset/<uidb64>/<token>/", views.ResetPassword.as_view(), name="password_reset_confirm"),
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("admin/r/<int:content_type_id>/<path:object_id>/", view_on_site),
    path("admin/", admin.site.urls),
    path("field/", include("inspections.field.urls")),
    path("work/", include("maintenance.own_orders")),
    path("api/v1/", include("slopeasset.project.api_urls")),
]
