from django.urls import path

from memory_admin.dashboard.imports import exporting, jobs, matching, upload

app_name = "imports"
urlpatterns = [
    path("", jobs.ImportList.as_view(), name="index"),
    path("new/", upload.Upload.as_view(), name="new"),
    path("export/", exporting.ExportPage.as_view(), name="export"),
    path("export/records/", exporting.ExportRecords.as_view(), name="export_records"),
    path("export/workspace/", exporting.ExportWorkspace.as_view(), name="export_workspace"),
    path("<uuid:id>/", jobs.ImportDetail.as_view(), name="detail"),
    path("<uuid:id>/columns/", matching.MatchColumns.as_view(), name="match"),
    path("<uuid:id>/progress/", jobs.Progress.as_view(), name="progress"),
    path("<uuid:id>/start/", jobs.Start.as_view(), name="start"),
    path("<uuid:id>/cancel/", jobs.Cancel.as_view(), name="cancel"),
    path("<uuid:id>/refused.csv", jobs.RefusedRows.as_view(), name="refused"),
]
