from django.urls import include, path

from memory_admin.accounts.urls import own_account, ways_in

handler500 = "memory_admin.outage.failure_page"

of_the_installation = [
    path("api/v1/", include("memory_admin.api.urls")),
    path("accounts/", include(ways_in)),
    path("my/", include("memory_admin.portal.urls")),
]
# Served under /w/SLUG/ (see addresses.py). Without that, a dashboard's address only leads to a workspace.
of_a_workspace = [
    path("accounts/", include(own_account)),
    path("", include("memory_admin.dashboard.urls")),
]
urlpatterns = [*of_the_installation, *of_a_workspace]
