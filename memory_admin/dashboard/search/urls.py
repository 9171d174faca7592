from django.urls import path

from memory_admin.dashboard.search.views import Search

app_name = "search"
urlpatterns = [path("", Search.as_view(), name="index")]
