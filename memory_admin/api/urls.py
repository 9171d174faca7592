from django.urls import path, re_path

from memory_admin.api import erasures, extraction, holds, policies, quarantines, recall, reference

app_name = "api"
urlpatterns = [
    *recall.urlpatterns,
    *extraction.urlpatterns,
    *erasures.urlpatterns,
    *holds.urlpatterns,
    *policies.urlpatterns,
    *quarantines.urlpatterns,
    path("schema", reference.schema, name="schema"),
    path("docs", reference.page, name="docs"),
    re_path("", reference.unknown),
]
