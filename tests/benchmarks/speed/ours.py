"""Memory Admin behind the same calls as its peers. Import it once Django is set up."""

import uuid
from contextlib import contextmanager
from functools import cached_property
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.storage import storages
from django.db import connections

from records.models import IndexEntry, Record, Workspace
from records.recall.answer import Question, recall
from records.recall.vectors.job import embed_batch
from records.writing.draft import Draft
from records.writing.write import write_record
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.sweep import sweep
from tests import erasing
from tests.benchmarks.speed import corpus, stores
from tests.scene import Scene


class Ours:
    name = "Memory Admin"

    def __init__(self, url, ledger):
        self.url, self.ledger, self.connection = url, ledger, connections["default"].copy()
        self.connection.settings_dict["NAME"] = urlsplit(url).path[1:]
        self.use()
        self.scene = Scene(Workspace.objects.get())
        self.agent = self.scene.agent

    @classmethod
    @contextmanager
    def filled(cls, name="ours"):
        with stores.database_copy(name) as url, stores.folder_copy("ours") as folder:
            ours = cls(url, str(folder / "home-ledger"))
            try:
                yield ours
            finally:
                ours.connection.close()

    def use(self):
        """Points Django at this store, so that two of different sizes can take turns in one process."""
        connections["default"], storages["ledger"].location = self.connection, self.ledger

    @cached_property
    def browser(self):
        return self.scene.client()

    def recall(self, customer, query):
        self.use()
        return [record.text for record in recall(Question(customer=customer, query=query), actor=self.agent).records]

    def write(self, customer, text):
        self.use()
        source = {"source_system": "chat", "source_ref": uuid.uuid4().hex}
        draft = Draft(customer=customer, text=text, category="observation", authority="tool", **source)
        assert write_record(draft, actor=self.agent).outcome == "accepted"

    def embed_what_waits(self):
        """The worker's part of a write."""
        return sum(iter(lambda: embed_batch(settings.EMBEDDINGS), 0))

    def erase(self, customer):
        """From opening the request to its receipt, with the preview and the approval."""
        request = erasing.erase(self.scene, customer)
        assert (request.status, request.counts["mentions"]) == ("completed", corpus.MENTIONS)

    def count(self, customer):
        return Record.objects.filter(customer__external_id=customer).count()

    def mentions(self, customer):
        return IndexEntry.objects.filter(folded__contains=corpus.contacts(customer)["emails"][0]).count()

    def expire(self):
        policy = PolicyDraft(
            name="A year", category="observation", authority="tool", max_age_days=corpus.DUE_AFTER_DAYS
        )
        save_policy(policy, actor=self.scene.operator)

    def sweep(self):
        return sweep(self.scene.workspace).deleted

    def get(self, url):
        self.use()
        reply = self.browser.get(url, headers={"host": "localhost"})
        assert reply.status_code == 200, (url, reply.status_code)
