from django.urls import path

from memory_admin.dashboard.records import bulk, changes, labels, revealing, views

app_name = "records"
urlpatterns = [
    path("", views.RecordList.as_view(), name="index"),
    path("new/", changes.AddRecord.as_view(), name="new"),
    path("bulk/", bulk.FixList.as_view(), name="fixes"),
    path("bulk/new/", bulk.NewFix.as_view(), name="bulk"),
    path("bulk/<uuid:id>/", bulk.FixPage.as_view(), name="fix"),
    path("bulk/<uuid:id>/stop/", bulk.StopFix.as_view(), name="stop_fix"),
    path("reveal/", revealing.Reveal.as_view(), name="reveal"),
    path("mask/", revealing.MaskAgain.as_view(), name="mask"),
    path("<uuid:id>/", views.RecordPage.as_view(), name="detail"),
    path("<uuid:id>/correct/", changes.CorrectRecord.as_view(), name="correct"),
    path("<uuid:id>/replace/", changes.ReplaceRecord.as_view(), name="replace"),
    path("<uuid:id>/labels/", labels.LabelRecord.as_view(), name="labels"),
    path("<uuid:id>/undo/", changes.UndoChange.as_view(), name="undo"),
    path("<uuid:id>/forget/", changes.ForgetRecord.as_view(), name="forget"),
    path("<uuid:id>/restore/", changes.RestoreRecord.as_view(), name="restore"),
]
