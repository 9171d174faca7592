from django.urls import path

from memory_admin.dashboard.views import Page

app_name = "overview"
urlpatterns = [path("", Page.as_view(template_name="base.html", title="Overview"), name="index")]
