from django.urls import path
from django.views.i18n import JavaScriptCatalog

from inspections import field_app, markers

app_name = "field"
urlpatterns = [
    path("", field_app.page, name="app"),
    path("session/", field_app.session, name="session"),
    path("worker.js", field_app.service_worker, name="worker"),
    path("manifest.json", field_app.manifest, name="manifest"),
    path("catalog.js", JavaScriptCatalog.as_view(packages=["inspections"]), name="catalog"),
    path("markers/<int:slope_id>/", markers.marker, name="marker"),
]
