from django.urls import path

from memory_admin.dashboard.quarantine import opening, views

app_name = "quarantine"
urlpatterns = [
    path("", views.QuarantineList.as_view(), name="index"),
    path("new/", opening.OpenQuarantine.as_view(), name="new"),
    path("<uuid:id>/", views.QuarantinePage.as_view(), name="detail"),
    path("<uuid:id>/decide/", views.Decide.as_view(), name="decide"),
]
