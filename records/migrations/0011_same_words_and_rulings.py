from django.db import migrations, models


def _workspaces(apps):
    """As today's class, which can make fingerprints."""
    from records.models import Workspace

    stored = apps.get_model("records", "Workspace").objects.values("id", "fingerprint_key")
    return [Workspace(**each) for each in stored]


def _records(apps, workspace):
    wanted = ("case", "purpose", "category", "text", "value", "typed", "reasons", "state", "content_digest")
    records = apps.get_model("records", "Record").objects.filter(workspace=workspace.id)
    return records.select_related("customer").only(*wanted, "customer__external_id")


def digest_again(apps, schema_editor):
    from records.fingerprints import content_digest

    for workspace in _workspaces(apps):
        records = _records(apps, workspace).order_by("id")
        page = list(records[:1000])
        while page:
            changed = []
            for record in page:
                if (digest := content_digest(workspace, record)) != record.content_digest:
                    record.content_digest = digest
                    changed.append(record)
            records.model.objects.bulk_update(changed, ["content_digest"], batch_size=200)
            page = list(records.filter(id__gt=page[-1].id)[:1000])


def mark_earlier_decisions(apps, schema_editor):
    """Rejected and corrected records still have their words. Forgotten ones have not."""
    from records.fingerprints import owner_fingerprint, words_fingerprint

    Tombstone = apps.get_model("records", "Tombstone")
    by_a_person = (
        models.Q(replaced_by__verified=True)
        | models.Q(replaced_by__decided_at__isnull=False)
        | models.Q(replaced_by__author_kind="customer")
    )
    for workspace in _workspaces(apps):
        records = _records(apps, workspace)
        decided = records.filter(models.Q(state="rejected") | models.Q(by_a_person, state="corrected"))
        marks = {
            words_fingerprint(workspace, each): (owner_fingerprint(workspace, each), f"{each.state}_before")
            for each in decided.iterator()
        }
        theirs = models.Q(customer__in=decided.values("customer")) | models.Q(customer=None)
        for each in records.filter(theirs, state="accepted", verified=True).iterator():
            marks.pop(words_fingerprint(workspace, each), None)
        rows = [
            Tombstone(workspace_id=workspace.id, fingerprint=words, customer_fingerprint=owner, ruling=ruling)
            for words, (owner, ruling) in marks.items()
            if words
        ]
        Tombstone.objects.bulk_create(rows, batch_size=1000, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("records", "0010_customer_name_keys")]

    operations = [
        migrations.AddField(
            "tombstone",
            "ruling",
            models.CharField(
                blank=True,
                db_default="",
                max_length=20,
                choices=[
                    ("forgotten_before", "Forgotten"),
                    ("rejected_before", "Rejected"),
                    ("corrected_before", "Corrected"),
                ],
            ),
        ),
        migrations.RunPython(digest_again, migrations.RunPython.noop),
        migrations.RunPython(mark_earlier_decisions, migrations.RunPython.noop),
    ]
