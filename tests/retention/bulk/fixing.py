from records.models import Record
from retention.bulk.job import run_fix, start_fix
from retention.bulk.preview import preview_fix
from retention.bulk.rules import Fix

STREET = Fix("correct", "Elder Street", "Alder Street")


def previewed(cast, fix=STREET, records=None, actor=None):
    chosen = Record.objects.all() if records is None else Record.objects.filter(id__in=[each.id for each in records])
    return preview_fix(fix, chosen, actor=actor or cast.operator)


def started(cast, fix=STREET, records=None, reason=""):
    preview = previewed(cast, fix, records)
    return start_fix(preview, preview.digest, reason, actor=cast.operator)


def finished(job):
    run_fix(str(job.id))
    job.refresh_from_db()
    return job


def fixed(cast, fix=STREET, records=None):
    return finished(started(cast, fix, records))
