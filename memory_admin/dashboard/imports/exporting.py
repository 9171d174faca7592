from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from django.utils import timezone

from memory_admin.dashboard.views import MemberView, Page
from memory_admin.exports import record_lines, workspace_lines
from records.permissions import Permission


class ExportPage(Page):
    permission = Permission.IMPORT
    template_name = "imports/export.html"
    title = "Export"
    lead = "Each export is taken at one instant while agents go on working, and is noted in the audit log."


class Download(MemberView):
    """Streamed, so that no copy stays on the server for an erasure to miss."""

    def attach(self, kind: str, lines: Iterator[bytes]) -> StreamingHttpResponse:
        name = f"{self.workspace.slug}-{kind}-{timezone.localdate()}.jsonl"
        return StreamingHttpResponse(
            lines, content_type="application/jsonl", headers={"Content-Disposition": f'attachment; filename="{name}"'}
        )


class ExportRecords(Download):
    permission = Permission.IMPORT

    def post(self, request: HttpRequest, **kwargs: Any) -> StreamingHttpResponse:
        return self.attach("records", record_lines(self.actor))


class ExportWorkspace(Download):
    permission = Permission.ADMINISTER

    def post(self, request: HttpRequest, **kwargs: Any) -> StreamingHttpResponse:
        return self.attach("workspace", workspace_lines(self.actor))
