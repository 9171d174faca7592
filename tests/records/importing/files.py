"""Makes files to import, and imports them."""

import csv
import io
import json
from collections import Counter
from dataclasses import dataclass, field

import openpyxl
from django.core.files.base import ContentFile

from records.importing.jobs import check_import, import_now, run_job, start_import, upload_file
from records.importing.readers.options import Options
from records.importing.rows import rehearse_rows, stage_file
from records.models import Record
from records.models.columns import new_id
from retention.expiry.forecast import count_due


def as_csv(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(rows, adjust=lambda workbook: None):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    adjust(workbook)
    workbook.save(file)
    return file.getvalue()


def as_json(value, **options):
    return json.dumps(value, **{"ensure_ascii": False} | options)


def as_jsonl(values):
    return "".join(as_json(value) + "\n" for value in values)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def notes(count, customers=7):
    return "customer,text\n" + "".join(f"C-{each % customers},Note number {each}\n" for each in range(count))


@dataclass
class Result:
    counts: Counter = field(default_factory=Counter)
    refusals: list = field(default_factory=list)
    due: int = 0
    findings: dict = field(default_factory=dict)
    id: object = None

    def add(self, chunk):
        self.counts += chunk.counts
        self.refusals += chunk.refusals
        self.due += chunk.due_at_next_sweep

    @property
    def causes(self):
        return {refusal.row: refusal.cause for refusal in self.refusals}


def bring(cast, content, name="notes.csv", *, dry_run=False, actor=None, **options):
    """Imports as the command does."""
    result, data = Result(), as_bytes(content)
    with stage_file(io.BytesIO(data), name, Options(**options), actor=actor or cast.system) as staged:
        result.findings = staged.findings()
        if dry_run:
            rehearse_rows(staged, new_id(), result.add, count_due)
        else:
            result.id = import_now(staged, len(data), result.add).id
    return result


def stored(cast):
    return list(Record.objects.filter(workspace=cast.workspace).select_related("customer").order_by("id"))


def uploaded(actor, content, name="notes.csv"):
    return upload_file(ContentFile(as_bytes(content), name), actor=actor)


def worked(job):
    run_job(job.id, count_due)
    job.refresh_from_db()
    return job


def checked(actor, content, name="notes.csv", **options):
    return worked(check_import(uploaded(actor, content, name).id, Options(**options), actor=actor))


def imported(actor, content, name="notes.csv"):
    return worked(start_import(checked(actor, content, name).id, actor=actor))
