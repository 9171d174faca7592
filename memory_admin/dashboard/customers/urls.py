from django.urls import path

from memory_admin.dashboard.customers import changes, importing, listing, tidy, views

app_name = "customers"
urlpatterns = [
    path("", listing.CustomerList.as_view(), name="index"),
    path("import/", importing.ImportCustomers.as_view(), name="import"),
    path("<uuid:id>/", views.CustomerPage.as_view(), name="detail"),
    path("<uuid:id>/agent/", views.WhatTheAgentGets.as_view(), name="agent"),
    path("<uuid:id>/edit/", changes.EditCustomer.as_view(), name="edit"),
    path("<uuid:id>/compare/", tidy.CompareRecords.as_view(), name="tidy"),
    path("<uuid:id>/close-case/", changes.CloseCase.as_view(), name="close_case"),
    path("<uuid:id>/reopen-case/", changes.ReopenCase.as_view(), name="reopen_case"),
]
