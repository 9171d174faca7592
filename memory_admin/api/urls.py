from django.urls import path, re_path

from memory_admin.api import (
    audit,
    batch,
    cases,
    customers,
    decisions,
    erasures,
    extraction,
    fields,
    forgetting,
    holds,
    policies,
    quarantines,
    recall,
    records,
    reference,
    sources,
    tokens,
)

app_name = "api"
urlpatterns = [
    *records.urlpatterns,
    *batch.urlpatterns,
    *decisions.urlpatterns,
    *forgetting.urlpatterns,
    *recall.urlpatterns,
    *tokens.urlpatterns,
    *customers.urlpatterns,
    *fields.urlpatterns,
    *cases.urlpatterns,
    *sources.urlpatterns,
    *extraction.urlpatterns,
    *erasures.urlpatterns,
    *holds.urlpatterns,
    *policies.urlpatterns,
    *quarantines.urlpatterns,
    *audit.urlpatterns,
    path("schema", reference.schema, name="schema"),
    path("docs", reference.page, name="docs"),
    re_path("", reference.unknown),
]
