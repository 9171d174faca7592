from django.urls import include, path

handler500 = "memory_admin.outage.failure_page"
urlpatterns = [
    path("api/v1/", include("memory_admin.api.urls")),
    path("accounts/", include("memory_admin.accounts.urls")),
    path("my/", include("memory_admin.portal.urls")),
    path("", include("memory_admin.dashboard.urls")),
]
