"""The list of runs, a run's page, and the Effect page."""

import csv
import re

import pytest

from memory_admin.dashboard.runs.trace import STEPS_A_PAGE
from memory_admin.dashboard.templatetags.run_parts import MOST_LISTED
from memory_admin.home import DEMO_LOGIN
from records.models import Read, Record
from records.review.quarantine import Criteria, open_quarantine
from records.writing.correct import Correction, correct
from retention.forget import forget
from tests.cast import days
from tests.dashboard.reading import words
from tests.dashboard.runs import converse, many_runs
from tests.dashboard.test_masks import labelled, limited


def exported(client, query=""):
    return list(csv.DictReader(client.get(f"/runs/?export=csv&{query}").getvalue().decode("utf-8-sig").splitlines()))


def names_in(text):
    return re.findall(r"chat-\d+", text)


def test_the_list_filters_and_exports(scene):
    note = scene.write("C-1")
    first = converse(scene, "C-1", "chat-1", "failure", wrong=[note])
    converse(scene, "C-1", "chat-2", "success", baseline=True)
    converse(scene, "C-2", "chat-3")
    client = scene.client("viewer")
    for query, found in {
        "": "321",
        "customer=C-2": "3",
        "customer=C-9": "",
        f"customer_id={first.customer_id}": "21",
        "run=chat-2": "2",
        "outcome=failure": "1",
        "outcome=none": "3",
        "arm=baseline": "2",
        "arm=memory&customer=C-1": "1",
        f"record={note.id}": "1",
        f"since={days(2).date()}": "",
        f"before={days(2).date()}": "321",
    }.items():
        assert names_in(words(client.get(f"/runs/?{query}"))) == [f"chat-{each}" for each in found], query
    (row,) = exported(client, "outcome=failure")
    row.pop("Started")
    assert list(row.values()) == ["chat-1", "C-1", "With memory", "failure", "1"]
    assert list(Read.objects.values_list("way", "customer_id")) == [("export", first.customer_id)]


def test_a_runs_page_tells_in_order_what_it_got_and_wrote_and_what_became_of_that(scene):
    wrong, gone = scene.write(text="Lives in Ghent"), scene.write(text="Has a dog")
    run = converse(scene, "C-1", "chat-1", "failure", wrong=[wrong], writes="Asked about a lamp")
    reviewer, viewer = scene.client("reviewer"), scene.client("viewer")
    page = words(reviewer.get(f"/runs/{run.id}/"))
    assert re.search("misled it Lives in Ghent.*Recalled.*Has a dog.*Lives in Ghent.*Reported.*Wrote.*a lamp", page)
    assert "Correct" in page
    assert "Correct" not in words(viewer.get(f"/runs/{run.id}/"))
    assert {wrong.id, gone.id} < set(Read.objects.get(actor_id=scene.actor("viewer").id).records)

    converse(scene, "C-1", "chat-2", writes="Lives in Ghent")
    written = Record.objects.get(text="Asked about a lamp")
    assert ["Written in the run" in words(viewer.get(f"/records/{each.id}/")) for each in (written, wrong)] == [1, 0]

    correct(wrong.id, Correction(text="Lives in Porto", reason="Misheard"), actor=scene.operator)
    forget(gone.id, actor=scene.operator)
    page = words(reviewer.get(f"/runs/{run.id}/"))
    assert re.search("Recalled.*since been deleted Lives in Ghent.*Corrected on .* to: Lives in Porto", page)
    assert "dog" not in page


def test_a_long_run_has_pages(scene):
    for _ in range(STEPS_A_PAGE):
        run = converse(scene, "C-1", "chat-1")
    converse(scene, "C-1", "chat-1", writes="The last word")
    first, second = (words(scene.client().get(f"/runs/{run.id}/?page={number}")) for number in (1, 2))
    assert (first.count("Recalled"), "last word" in first) == (STEPS_A_PAGE, False)
    assert (second.count("Recalled"), "last word" in second) == (1, True)


def test_masks_and_a_members_purposes_hold(scene):
    labelled(scene.write(text="Uses a wheelchair"))
    scene.write(text="Owes 40 euros", purpose="billing")
    general = converse(scene, "C-1", "chat-1", "success")
    billing = converse(scene, "C-1", "chat-2", "failure", purpose="billing")
    page = words(scene.client().get(f"/runs/{billing.id}/"))
    assert ("Owes 40" in page, "Masked: health" in page, "wheelchair" in page) == (True, True, False)

    client = limited(scene, "viewer", "support")
    assert names_in(words(client.get("/runs/"))) == ["chat-1"]
    assert [client.get(f"/runs/{each.id}/").status_code for each in (general, billing)] == [200, 404]
    assert "There are 1 with memory" in words(client.get("/runs/effect/"))


def test_a_record_and_a_quarantine_list_the_runs_that_got_them(scene):
    converse(scene, "C-1", "chat-0")
    note = scene.write(source_system="feed")
    for number in range(1, MOST_LISTED + 2):
        converse(scene, "C-1", f"chat-{number}")
    every, client = [f"chat-{number}" for number in range(MOST_LISTED + 1, 0, -1)], scene.client()
    pages = [f"/records/{note.id}/", f"/records/{note.id}/correct/", "/quarantine/new/?source_system=feed"]
    pages = [words(client.get(url)) for url in pages]
    quarantine = open_quarantine(Criteria(source_system="feed"), "", actor=scene.operator)
    for page in [*pages, words(client.get(f"/quarantine/{quarantine.id}/"))]:
        assert (names_in(page), "there are more" in page) == (every[:-1], True)
    assert [row["Run"] for row in exported(client, f"quarantine={quarantine.id}")] == every


@pytest.mark.parametrize(
    ("with_memory", "without", "said"),
    [
        (
            (56, 14),
            (48, 32),
            "more often with memory The difference is +20.0 points, with a 95% interval from +5.2 to +33.4.",
        ),
        ((48, 32), (56, 14), "less often with memory The difference is \N{MINUS SIGN}20.0 points"),
        ((40, 10), (38, 12), "No clear difference"),
        (
            (90, 0),
            (0, 29),
            "Too few runs to tell Each arm needs 30 runs with an outcome. There are 90 with memory and 29",
        ),
        ((0, 0), (0, 0), "Too few runs to tell"),
    ],
)
def test_the_effect_page_says_no_more_than_the_interval_allows(scene, with_memory, without, said):
    for baseline, (success, failure) in enumerate((with_memory, without)):
        many_runs(scene, success=success, failure=failure, baseline=bool(baseline))
    assert said in words(scene.client("viewer").get("/runs/effect/"))


def test_the_effect_page_shows_what_would_make_it_unfair(scene):
    many_runs(scene, success=30, failure=10, unreported=1)
    many_runs(scene, success=30, failure=10, unreported=2, baseline=True)
    client = scene.client("viewer")
    fair = words(client.get("/runs/effect/"))
    assert re.search(r"With memory 40 30 75.0% \S+ to \S+ 1 Baseline 40 30 75.0% \S+ to \S+ 2", fair)
    assert not re.search("lacks an outcome|baseline's days|invented", fair)

    many_runs(scene, failure=50, unreported=40, baseline=True, chosen=True)
    assert re.search("more often with memory.*lacks an outcome", words(client.get("/runs/effect/")))
    assert words(client.get("/runs/effect/?drawn_only=on")) == fair

    many_runs(scene, failure=200, started_at=days(-9))
    page = client.get("/runs/effect/?drawn_only=on")
    assert "less often with memory" in words(page)
    link = re.search(r'href="([^"]*)">Compare only', page.text)[1].replace("&amp;", "&")
    assert words(client.get(f"/runs/effect/{link}")) == fair
    assert re.search("Enter a valid date(?!.*Too few)", words(client.get("/runs/effect/?since=soon")))


def test_an_administrator_sets_the_share_in_percent(scene):
    client = scene.client()
    for refused in ("50.1", "-1", "nan", ""):
        assert client.post("/runs/baseline/", {"share": refused}).status_code == 200
    assert "7.5% of new runs are drawn" in words(client.post("/runs/baseline/", {"share": "7.5"}, follow=True))
    scene.workspace.refresh_from_db()
    assert scene.workspace.baseline_share == 0.075
    assert 'value="7.5"' in client.get("/runs/baseline/").text


def test_the_demo_says_that_its_runs_are_invented(scene, settings, tmp_path):
    run, settings.HOME = converse(scene, "C-1", "chat-1"), tmp_path
    (tmp_path / DEMO_LOGIN).touch()
    for url in ("/runs/", "/runs/effect/", f"/runs/{run.id}/"):
        assert "outcomes are invented" in words(scene.client().get(url))
