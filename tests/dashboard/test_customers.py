import pytest
from django.urls import reverse
from django.utils import timezone

from memory_admin.dashboard.customers.timeline import lay_out
from records.customers.cases import close_case
from records.customers.details import describe_customer
from records.models import Access, Customer, Record
from records.purposes import declare_purpose, require_declared_purposes
from records.recall.explain import explain
from records.review.decisions import reject
from records.review.quarantine import Criteria, open_quarantine
from records.visibility import CONDITIONS
from records.writing.correct import Correction, correct
from retention.forget import forget
from retention.restrictions import place_restriction
from tests.cast import days
from tests.dashboard.memories import candidate, recalled, stale_record
from tests.dashboard.reading import told, words


@pytest.fixture
def reviewer(scene):
    return scene.client("reviewer")


def url(name, scene):
    return reverse(f"customers:{name}", args=[scene.customer().id])


def test_search_suggests_by_any_spelling_or_contact(scene, reviewer, outsider):
    describe_customer("C-1", name="Хуҷанд Текстил", emails=["Info@Textile.example"], actor=scene.agent)
    describe_customer("C-10", name="Ava Nguyen", phones=["+44 20 7946 0958"], actor=scene.agent)
    describe_customer("C-11", name="Ava Nguyen", aliases=["محمد"], actor=scene.agent)
    describe_customer("C-1", name="Khujand", actor=outsider.agent)

    for typed, found in {
        **{typed: ["C-1"] for typed in ("Khujand", "Худжанд", "хуҷанд", "info@textile.example")},
        "nguyen ava": ["C-11", "C-10"],
        "020 7946-0958": ["C-10"],
        "Muhammad": ["C-11"],
        "C-1": ["C-1", "C-11", "C-10"],
        "%": [],
        "(a": ["C-11", "C-10", "C-1"],
    }.items():
        rows = reviewer.get("/customers/", {"q": typed}).context["table"].page.object_list
        assert [row.record.external_id for row in rows] == found, typed


def test_the_list_counts_each_customers_records(scene, reviewer):
    scene.write(), candidate(scene), stale_record(scene)
    describe_customer("C-1", phones=["+44 20 7946 0958"], actor=scene.agent)
    export = reviewer.get("/customers/?export=csv").getvalue().decode().splitlines()
    assert export[1].startswith('"","C-1","","\'+44 20 7946 0958",1,1,3,')


def test_on_the_timeline_one_value_ends_where_the_next_begins(scene, reviewer):
    courier = scene.write(key="delivery", valid_from=days(-3))
    pickup = scene.write(key="delivery", valid_from=days(-30))
    away = scene.write(valid_from=days(-1), valid_until=days(15))
    reject(candidate(scene).id, actor=scene.operator)

    timeline = reviewer.get(url("detail", scene)).context["timeline"]
    first, second, third = timeline.groups[0].bars
    assert [bar.record for group in timeline.groups for bar in group.bars] == [pickup, courier, away]
    assert first.left + first.width == pytest.approx(second.left)
    assert second.left < third.left < timeline.today < third.left + third.width < 100
    assert (first.goes_on, second.goes_on, third.goes_on) == (False, True, False)


@pytest.mark.parametrize(("begins", "ends"), [(0, 0), (-40_000, -39_999), (-40_000, 900_000), (900_000, 900_001)])
def test_any_dates_fit_on_the_timeline(begins, ends):
    timeline = lay_out([Record(category="fact", valid_from=days(begins), valid_until=days(ends))], timezone.now())
    (bar,) = timeline.groups[0].bars
    assert 0 <= bar.left < bar.left + bar.width <= 100
    assert 1 <= len(timeline.ticks) <= 6


def test_each_record_that_the_agent_does_not_get_has_its_reason(scene):
    given = scene.write(text="Has a dog", key="pet", valid_from=days(-1))
    expected = {
        "forgotten": scene.write(),
        "in quarantine": scene.write(source_system="feed"),
        "waits for review": candidate(scene),
        "rejected": reject(candidate(scene).id, actor=scene.operator),
        "corrected": scene.write(purpose="billing"),
        "another purpose": scene.write(None, authority="system", purpose="billing"),
        "another case": scene.write(case="T-2"),
        "replaced": scene.write(key="pet", valid_from=days(-9)),
        "case was closed": scene.write(case="T-1"),
        "ended": scene.write(valid_from=days(-2), valid_until=days(-1)),
        "not valid yet": scene.write(valid_from=days(1)),
        "stale": stale_record(scene),
    }
    forget(expected["forgotten"].id, actor=scene.agent)
    open_quarantine(Criteria(source_system="feed"), actor=scene.operator)
    correct(expected["corrected"].id, Correction(text="Right"), actor=scene.operator)
    close_case("C-1", "T-1", actor=scene.operator)
    scene.write("C-2")

    def reasons(**question):
        found = explain(scene.actor("viewer"), scene.customer(), case="T-1", **question)
        return found.recalled.records, {each.record: each for each in found.left_out}

    records, why = reasons()
    assert (records, len(why)) == ([given], len(expected) + 1)
    assert [words for words, record in expected.items() if words not in why[record].reason] == []
    assert reasons(query="zebra")[1][given].code == "not_among_the_best"
    barring = {
        "undeclared_purpose": lambda: require_declared_purposes(True, actor=scene.system),
        "no_consent": lambda: declare_purpose("general", "consent", "All", actor=scene.system),
        "paused": lambda: place_restriction("C-1", "Contested", actor=scene.operator),
        "restricted": lambda: Customer.objects.update(restricted_at=timezone.now(), paused_at=None),
    }
    for code, bar in barring.items():
        bar()
        assert reasons()[1][given].code == code
    assert {each.code for each in why.values()} | {"other_customer", *barring} == {c.name for c in CONDITIONS}


def test_the_page_gives_what_recall_gives_and_does_not_count_as_use(scene, reviewer):
    window = {"key": "window", "valid_from": days(-9)}
    agreed = scene.write(category="fact", authority="system", text="09:00 to 12:00", **window)
    asked = scene.write(text="14:00 to 16:00", case="V-1", purpose="service", **window)
    scene.write(text="Hard to reach", valid_from=days(-2))

    questions = [{}, {"purpose": "service", "case": "V-1"}, {"as_of": days(-5)}]
    pages = [reviewer.get(url("agent", scene), question) for question in questions]
    assert not Access.objects.exists()
    assert not Record.objects.filter(last_recalled_at__isnull=False).exists()
    given = [[each.text for each in page.context["given"]] for page in pages]
    assert given == [recalled(scene, **question) for question in questions]
    assert list(map(len, given)) == [2, 3, 1]
    assert (pages[1].context["prevailing"], pages[1].context["yielding"]) == ({agreed.id}, {asked.id})
    assert "It was stored for another purpose. 14:00 to 16:00" in words(pages[0])
    for question, cause in [({"as_of": "soon"}, "Enter a valid date"), ({"as_of": "1066-10-14"}, "between the years")]:
        assert cause in words(reviewer.get(url("agent", scene), question))


def test_editing_name_and_contacts(scene, reviewer):
    scene.write()
    form = {"name": "Ava", "aliases": "Эва\r\n\r\n Eva ", "emails": "ava@example.com", "phones": "none"}
    assert "is not a phone number" in words(reviewer.post(url("edit", scene), form))
    assert scene.customer().name == ""
    reviewer.post(url("edit", scene), form | {"phones": ""})
    assert (scene.customer().name, scene.customer().aliases) == ("Ava", ["Эва", "Eva"])
    assert "Эва Eva E-mail ava@example.com" in words(reviewer.get(url("detail", scene)))


def test_closing_a_case_ends_as_many_records_as_it_said(scene, reviewer):
    scene.write(case="T-1"), candidate(scene, case="T-1"), scene.write(text="Stays")
    assert b"ends the validity of 2 records" in reviewer.get(url("detail", scene)).content
    assert "ended 2 records" in told(reviewer.post(url("close_case", scene), {"case": "T-1"}))
    assert "T-1 Closed" in words(reviewer.get(url("detail", scene)))
    reviewer.post(url("reopen_case", scene), {"case": "T-1"})
    assert "T-1 Open" in words(reviewer.get(url("detail", scene)))
    assert recalled(scene, case="T-1") == ["Stays"]
