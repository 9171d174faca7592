"""All that is held about a customer, as a page or as a file."""

import json
from datetime import UTC
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header

from memory_admin.portal.wording import GROUPS, group_of

STYLES = "css/report.css"


def report_response(report: dict[str, Any], download: str = "") -> HttpResponse:
    """`download` is `json` or `html`. The HTML file carries its own styles, so that it opens anywhere."""
    name = f"personal-data-{report['made_at'][:10]}"
    if download == "json":
        return json_file(report, f"{name}.json")
    groups = [
        (group, [each for each in report["records"] if group_of(each["status"], each["quarantined"]) == group])
        for group in GROUPS
    ]
    styles = Path(str(finders.find(STYLES))).read_text() if download else ""
    with timezone.override(UTC):
        html = render_to_string("portal/report.html", {"report": report, "groups": groups, "styles": styles})
    return HttpResponse(html, headers=_attachment(f"{name}.html") if download else {})


def json_file(document: dict[str, Any], name: str) -> HttpResponse:
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    return HttpResponse(text, "application/json", headers=_attachment(name))


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": str(content_disposition_header(True, name))}
