from django.urls import path
from django.views.i18n import JavaScriptCatalog

from inspections.field import markers, views

app_name = "field"
urlpatterns = [
    path("", views.page, name="app"),
    path("session/", views.session, name="session"),
    path("worker.js", views.service_worker, name="worker"),
    path("manifest.json", views.manifest, name="manifest"),
    path("catalog.js", JavaScriptCatalog.as_view(packages=["inspections"]), name="catalog"),
    path("markers/<int:slope_id>/", markers.marker, name="marker"),
]
