from django.urls import include, path

from memory_admin import health

urlpatterns = [
    path("healthz", health.alive),
    path("api/v1/", include("memory_admin.api.urls")),
    path("accounts/", include("memory_admin.accounts.urls")),
    path("my/", include("memory_admin.portal.urls")),
    path("", include("memory_admin.dashboard.urls")),
]
