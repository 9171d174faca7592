from uuid import uuid4

from records.importing.jobs import start_import
from records.models.transfer import ImportJob
from records.permissions import Permission
from tests.pages import ARABIC, FORMULA, MARKUP, Visit
from tests.records.importing.files import as_csv, as_json, checked, imported, uploaded

TABLE = as_csv(
    [
        ["Customer no.", "Memory type", "Notes", "Start date", "Expires", MARKUP],
        ["C-2291", "preference", "Prefers a courier to the door", "23.10.2025", "", MARKUP],
        ["c-2291", "fact", f"{ARABIC} {MARKUP}", "03.10.2025", "", ""],
        ["C-1024", "instruction", "Away: hold all parcels", "15.01.2020", "20.01.2020", "Leeds"],
        ["", "observation", ARABIC, "", "", ""],
        [MARKUP, MARKUP, FORMULA, "", "", ""],
    ],
    ";",
)
MEM0 = as_json([{"id": "1", "memory": text, "user_id": "C-2291"} for text in ("Likes mornings", ARABIC, MARKUP)])


def visits(scene):
    actor = scene.actor()
    waiting, done = uploaded(actor, TABLE, "crm-notes.csv"), imported(actor, TABLE, FORMULA)
    rehearsed = checked(actor, TABLE.replace("C-", "K-").replace("c-", "k-"), MARKUP.partition("/")[0])
    running = start_import(checked(actor, TABLE, "archive.csv").id, actor=actor)
    ImportJob.objects.filter(pk=running.pk).update(
        lease=uuid4(), rows_total=48_200, accepted=17_412, review=310, duplicate=241, refused=37
    )

    def visit(name, job=None, permission=Permission.IMPORT, **more):
        return Visit(f"imports:{name}", {"id": job.id} if job else {}, permission, **more)

    return [
        visit("index"),
        visit("new"),
        visit("match", waiting),
        visit("match", uploaded(actor, MEM0, "mem0.json")),
        visit("detail", rehearsed),
        visit("detail", running),
        visit("detail", done),
        visit("export"),
        visit("progress", running, is_page=False),
        visit("refused", done, is_page=False),
        visit("new", post={}),
        visit("match", waiting, post={"purpose": MARKUP, "category": MARKUP}),
        visit("start", rehearsed, post={}),
        visit("cancel", uploaded(actor, TABLE), post={}),
        visit("export_records", post={}),
        visit("export_workspace", permission=Permission.ADMINISTER, post={}),
    ]


def grow(scene, count):
    author = scene.member().user_id
    ImportJob.objects.bulk_create(
        ImportJob(workspace=scene.workspace, author_kind="user", author_id=author, file_name="a.csv")
        for _ in range(count)
    )
