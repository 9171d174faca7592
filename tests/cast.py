"""The fixed cast of the tests, and short ways to make it act."""

import uuid
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import cycle, permutations

from django.utils import timezone

from records.actor import Actor
from records.credentials import create_key
from records.models import Customer, Record, Workspace
from records.visibility import Scope, visible
from records.writing.draft import Draft
from records.writing.write import write_record


def days(offset):
    return timezone.now() + timedelta(days=offset)


# Search reads "x" as "ks", and finds a word by its first five letters, so neighbouring markers differ there.
_starts = cycle(map("".join, permutations("bdfgklmnprtv", 2)))


def marker():
    """A word that occurs nowhere else and that a stemmer leaves alone."""
    return f"zx{next(_starts)}o{uuid.uuid4().hex[:9].translate(str.maketrans('0123456789ace', 'ghjkmnpqrtvwz'))}q"


def draft(customer="C-1", **parts):
    """A tool's observation from a source of its own, unless the parts say otherwise."""
    defaults = {"category": "observation", "authority": "tool", "source_system": "chat", "source_ref": marker()}
    if "value" not in parts:
        defaults["text"] = f"Noted {marker()}"
    return Draft(customer=customer, **(defaults | parts))


def fresh(record):
    return Record.objects.get(pk=record.pk)


def exists(record):
    return Record.objects.filter(pk=record.pk).exists()


@dataclass
class Cast:
    """One workspace with an actor for each kind of credential. `secrets` has each key's, by the actor's id."""

    workspace: Workspace

    def __post_init__(self):
        self.secrets = {}

    def key(self, role, **limits):
        key, secret = create_key(f"{role} key", role, actor=self.system, **limits)
        self.secrets[key.id] = secret
        return Actor.for_key(key)

    @cached_property
    def system(self):
        return Actor.system(self.workspace)

    @cached_property
    def agent(self):
        return self.key("agent")

    @cached_property
    def reader(self):
        return self.key("reader")

    @cached_property
    def source(self):
        return self.key("source")

    @cached_property
    def operator(self):
        return self.key("operator")

    @cached_property
    def reviewer(self):
        """A second operator, who may approve what the first wrote."""
        return self.key("operator")

    def writer_of(self, authority):
        return getattr(self, {"system": "source", "staff": "operator"}.get(authority, "agent"))

    def submit(self, customer="C-1", actor=None, **parts):
        """Writes with the key that has the draft's authority, and returns the `Written`."""
        proposed = draft(customer, **parts)
        return write_record(proposed, actor=actor or self.writer_of(proposed.authority))

    def write(self, customer="C-1", actor=None, **parts):
        return self.submit(customer, actor, **parts).record

    def customer(self, external_id="C-1"):
        return Customer.objects.get(workspace=self.workspace, external_id=external_id)

    def recallable(self, customer="C-1", *, purpose="general", case="", as_of=None):
        """The records that pass recall's filter."""
        return set(visible(Scope(self.workspace.id, customer, purpose, case, timezone.now(), as_of)))
