from django.urls import path

from memory_admin.dashboard.customers import changes, consent, importing, listing, merging, tidy, views

app_name = "customers"
urlpatterns = [
    path("", listing.CustomerList.as_view(), name="index"),
    path("import/", importing.ImportCustomers.as_view(), name="import"),
    path("duplicates/", merging.LikelyDuplicates.as_view(), name="duplicates"),
    path("<uuid:id>/", views.CustomerPage.as_view(), name="detail"),
    path("<uuid:id>/agent/", views.WhatTheAgentGets.as_view(), name="agent"),
    path("<uuid:id>/consent/", consent.ConsentTab.as_view(), name="consent"),
    path("<uuid:id>/consent/<uuid:purpose>/yes/", consent.RecordAnswer.as_view(), name="yes"),
    path("<uuid:id>/consent/<uuid:purpose>/no/", consent.RecordAnswer.as_view(given=False), name="no"),
    path("<uuid:id>/restrict/", consent.Restrict.as_view(), name="restrict"),
    path("<uuid:id>/edit/", changes.EditCustomer.as_view(), name="edit"),
    path("<uuid:id>/compare/", tidy.CompareRecords.as_view(), name="tidy"),
    path("<uuid:id>/merge/", merging.ChooseAccount.as_view(), name="merge"),
    path("<uuid:id>/merge/<uuid:into>/", merging.MergeCustomer.as_view(), name="merge_into"),
    path("<uuid:id>/unmerge/", merging.UnmergeCustomer.as_view(), name="unmerge"),
    path("<uuid:id>/close-case/", changes.CloseCase.as_view(), name="close_case"),
    path("<uuid:id>/reopen-case/", changes.ReopenCase.as_view(), name="reopen_case"),
]
