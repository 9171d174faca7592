from django.urls import path

from memory_admin.dashboard.requests import access, erasure, links, lists, opening, preview, receipts, together

app_name = "requests"
urlpatterns = [
    path("", lists.Erasures.as_view(), name="index"),
    path("open/", lists.OpenRequests.as_view(), name="open"),
    path("new/", opening.NewErasure.as_view(), name="new"),
    path("new/many/", opening.NewErasures.as_view(), name="new_many"),
    path("together/", together.ApproveTogether.as_view(), name="together"),
    path("<uuid:id>/", erasure.Detail.as_view(), name="detail"),
    path("<uuid:id>/verify/", erasure.Verify.as_view(), name="verify"),
    path("<uuid:id>/extend/", erasure.Extend.as_view(), name="extend"),
    path("<uuid:id>/reject/", erasure.Reject.as_view(), name="reject"),
    path("<uuid:id>/preview/", preview.Preview.as_view(), name="preview"),
    path("<uuid:id>/preview/copies/", preview.PreviewOfCopies.as_view(), name="preview_copies"),
    path("<uuid:id>/copies/retry/", erasure.RetryCopies.as_view(), name="retry_copies"),
    path("<uuid:id>/copies/<slug:name>/confirm/", erasure.ConfirmCopy.as_view(), name="confirm_copy"),
    path("<uuid:id>/reinstate/", erasure.Reinstate.as_view(), name="reinstate"),
    path("<uuid:id>/receipt/", receipts.Receipt.as_view(), name="receipt"),
    path("<uuid:id>/receipt.json", receipts.download, name="receipt_json"),
    path("receipts/", lists.Receipts.as_view(), name="receipts"),
    path("receipts/check/", receipts.Check.as_view(), name="check_receipt"),
    path("access/", lists.AccessRequests.as_view(), name="access_index"),
    path("access/new/", opening.NewAccessRequest.as_view(), name="access_new"),
    path("access/<uuid:id>/", access.Detail.as_view(), name="access"),
    path("access/<uuid:id>/verify/", access.Verify.as_view(), name="access_verify"),
    path("access/<uuid:id>/extend/", access.Extend.as_view(), name="access_extend"),
    path("access/<uuid:id>/reject/", access.Reject.as_view(), name="access_reject"),
    path("access/<uuid:id>/complete/", access.Complete.as_view(), name="access_complete"),
    path("access/<uuid:id>/report/", access.report, name="access_report"),
    path("links/<uuid:id>/", links.NewLink.as_view(), name="link"),
    path("links/<uuid:id>/revoke/", links.Revoke.as_view(), name="revoke_links"),
]
