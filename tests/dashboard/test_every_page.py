"""What holds for every URL of the dashboard. Each module of tests/pages names its area's."""

import csv
import io
from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve, reverse

from memory_admin.accounts.middleware import PATHS_FOR_PROGRAMS
from memory_admin.dashboard.lists import ListPage
from records.permissions import ROLE_PERMISSIONS, MemberRole
from tests.pages import AREAS, area
from tests.rows import stored_rows

every_area = pytest.mark.parametrize("name", AREAS)


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def send(client, visit, before=None):
    """The response, its text, and the rows that differ from `before`, if that is given. Nothing of it stays."""
    cookies = client.cookies.copy()
    with rolled_back():
        response = client.get(visit.url) if visit.post is None else client.post(visit.url, visit.post)
        text, changed = response.getvalue().decode(errors="replace"), before and before ^ stored_rows()
    client.cookies.clear()
    client.cookies.update(cookies)
    return response, text, changed


def asks_to_sign_in(response):
    return response.headers.get("Location", "").startswith(reverse("account_login"))


def view_names(patterns, path="/", namespace=""):
    for each in patterns:
        if f"{path}{each.pattern}".startswith(PATHS_FOR_PROGRAMS):
            continue
        if isinstance(each, URLResolver):
            inner = f"{namespace}{each.namespace}:" if each.namespace else namespace
            yield from view_names(each.url_patterns, f"{path}{each.pattern}", inner)
        else:
            yield f"{namespace}{each.name or each.pattern}"


def test_every_url_is_known(scene):
    known = set()
    for name in AREAS:
        with rolled_back():
            known |= {visit.name for visit in area(name).visits(type(scene)(scene.workspace))}
    assert set(view_names(get_resolver().url_patterns)) - known == set()


@every_area
def test_every_url_of_an_area(scene, name, request, subtests):
    """The walks share one scene, since making it can take longer than a walk."""
    visits = area(name).visits(scene)
    with subtests.test("roles"):
        each_role_gets_what_it_may_and_markup_stays_text(scene, visits)
    with subtests.test("exports"):
        a_formula_stays_text_in_each_export(scene, visits)
    with subtests.test("outsiders"):
        outsiders_and_visitors_get_nothing(scene, visits, request)
    if hasattr(area(name), "grow"):
        with subtests.test("queries"):
            a_page_asks_as_many_queries_for_1000_rows_as_for_10(scene, visits, area(name).grow)


def each_role_gets_what_it_may_and_markup_stays_text(scene, visits):
    for role in MemberRole.values:
        client, before = scene.client(role), stored_rows()
        for visit in visits:
            is_allowed = visit.permission is None or visit.permission in ROLE_PERMISSIONS[role]
            response, text, changed = send(client, visit, None if is_allowed else before)
            where = f"{visit.url} as {role}"
            assert "no-store" in response["Cache-Control"], where
            assert "default-src 'self'" in response["Content-Security-Policy"], where
            if "html" in response.get("Content-Type", ""):
                assert "<x-probe" not in text, where
            if visit.permission is None:
                assert response.status_code == visit.status or response.status_code < 400, where
            elif is_allowed:
                assert response.status_code in ((200,) if visit.is_page and visit.post is None else (200, 204, 302)), (
                    where
                )
                assert not asks_to_sign_in(response), where
            else:
                assert (response.status_code, changed) == (403, set()), where


def outsiders_and_visitors_get_nothing(scene, visits, request):
    ours = stored_rows()
    visitor, stranger = Client(), request.getfixturevalue("outsider").client("administrator")
    before, our_id = stored_rows(), scene.workspace.id
    for visit in visits:
        response, text, changed = send(visitor, visit, before)
        if visit.permission is None:
            assert response.status_code == visit.status or response.status_code < 400, visit.url
            assert "<x-probe" not in text or "html" not in response["Content-Type"], visit.url
            continue
        assert asks_to_sign_in(response), visit.url
        assert not changed, visit.url

        response, text, changed = send(stranger, visit, before)
        # The same form may change the stranger's own workspace, unless it names something of ours.
        touched = {row for row in changed if visit.kwargs or row in ours or our_id.hex in row.replace("-", "")}
        assert not touched, visit.url
        assert response.status_code == 404 if visit.kwargs else response.status_code < 500, visit.url
        assert "x-probe" not in text or "x-probe" in f"{visit.query}{visit.post}", visit.url


def a_formula_stays_text_in_each_export(scene, visits):
    client = scene.client()
    for visit in visits:
        view = getattr(resolve(visit.url.partition("?")[0]).func, "view_class", object)
        if visit.post is None and issubclass(view, ListPage):
            response = client.get(visit.url + ("&" if visit.query else "?") + "export=csv")
            assert response["Content-Type"].startswith("text/csv"), visit.url
            cells = [cell for row in csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig"))) for cell in row]
            assert cells, visit.url
            assert [cell for cell in cells if cell.startswith(("=", "+", "@"))] == [], visit.url


def a_page_asks_as_many_queries_for_1000_rows_as_for_10(scene, visits, grow):
    client = scene.client()
    pages = [visit.url for visit in visits if visit.post is None and visit.is_page]

    def queries_of(url):
        with CaptureQueriesContext(connection) as queries:
            client.get(url)
        return len(queries)

    grow(scene, 10)
    for url in pages:  # whatever a first visit stores is not counted
        client.get(url)
    few = {url: queries_of(url) for url in pages}
    grow(scene, 990)
    with connection.cursor() as cursor:  # PostgreSQL does this by itself, but not for rows that are uncommitted
        cursor.execute("ANALYZE records_record")
    assert {url: queries_of(url) for url in pages} == few
