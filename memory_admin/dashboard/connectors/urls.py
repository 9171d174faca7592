from django.urls import path

from memory_admin.dashboard.connectors import views

app_name = "connectors"
urlpatterns = [
    path("", views.Connectors.as_view(), name="index"),
    path("<slug:name>/test/", views.TryConnector.as_view(), name="test"),
]
