from django.urls import path

from memory_admin.dashboard.overview import views

app_name = "overview"
urlpatterns = [
    path("", views.Overview.as_view(), name="index"),
    path("checklist/", views.ToggleChecklist.as_view(), name="checklist"),
]
