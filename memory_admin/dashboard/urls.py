from django.urls import include, path

AREAS = [
    *("review", "records", "customers", "quarantine", "requests", "purposes", "holds", "retention"),
    *("runs", "search", "audit", "settings", "connectors", "imports"),
]

urlpatterns = [
    path("", include("memory_admin.dashboard.overview.urls")),
    *(path(f"{area}/", include(f"memory_admin.dashboard.{area}.urls")) for area in AREAS),
]
