from django.urls import path

from memory_admin.dashboard.holds import views

app_name = "holds"
urlpatterns = [
    path("", views.Holds.as_view(), name="index"),
    path("new/", views.NewHold.as_view(), name="new"),
    path("<uuid:id>/release/", views.Release.as_view(), name="release"),
]
