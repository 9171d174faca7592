from django.urls import path

from memory_admin.dashboard.audit import reads, views

app_name = "audit"
urlpatterns = [
    path("", views.AuditLog.as_view(), name="index"),
    path("reads/", reads.ReadLog.as_view(), name="reads"),
    path("verify/", views.Verify.as_view(), name="verify"),
    path("confirm-restore/", views.ConfirmRestore.as_view(), name="confirm_restore"),
]
