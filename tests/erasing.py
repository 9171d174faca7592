"""Short ways through an erasure request."""

import pytest

from records.customers.details import describe_customer
from records.db import deleted_bytes
from retention.erasure.approval import approve_erasure
from retention.erasure.intake import open_erasure
from retention.erasure.job import run_erasures
from retention.erasure.preview import preview_erasure

EMAIL, PHONE, NAME = "dilnoza.k@post.example", "+44 20 7946 0958", "Dilnoza Karimova"


@pytest.fixture
def uncompacted(monkeypatch):
    """SQLite's files cannot be rewritten inside a test's transaction. The tests of raw bytes use an installation."""
    monkeypatch.setattr(deleted_bytes, "purge_deleted_bytes", lambda: True)


def describe(cast, customer="C-1", **parts):
    details = {"name": NAME, "emails": [EMAIL], "phones": [PHONE]} | parts
    return describe_customer(customer, actor=cast.operator, **details)


def verified(cast, *customers, **options):
    return open_erasure(customers or ["C-1"], "gdpr", identity_verified=True, actor=cast.operator, **options)


def approve(cast, request, redact=None, actor=None):
    """Says no to all that is doubtful and not named, unless a first approver has chosen."""
    preview = preview_erasure(request.id, actor=cast.operator)
    choices = {} if preview.target.request.approved_digest == preview.digest else {"redact": [], "same_person": []}
    choices |= {} if redact is None else {"redact": redact}
    return approve_erasure(request.id, preview.digest, actor=actor or cast.operator, **choices)


def run(request):
    run_erasures()
    request.refresh_from_db()
    assert not request.error
    return request


def erase(cast, *customers, redact=None, **options):
    return run(approve(cast, verified(cast, *customers, **options), redact))
