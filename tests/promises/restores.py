"""The same histories with backups and restores: the database goes back to a savepoint, and the ledger does not."""

from datetime import timedelta
from functools import partial

import pytest
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from memory_admin.accounts.actions import add_member, remove_member
from memory_admin.accounts.models import Membership
from records.audit.verify import confirm_restore, verify_audit
from records.credentials import issue_token, revoke_key, revoke_token
from records.customers.details import describe_customer
from records.ledger import files
from records.models import ApiKey, Token
from retention.backups import replay_ledger
from retention.expiry.sweep import unpause_sweeps
from retention.models.erasure import PortalLink
from tests.cast import marker
from tests.erasing import uncompacted  # noqa: F401
from tests.promises.machine import CUSTOMERS, Promises, choices, pick

LONG_AFTER = timedelta(days=10_000)


@pytest.fixture
def ledger_in_memory(settings, uncompacted):  # noqa: F811
    settings.STORAGES = settings.STORAGES | {"ledger": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    files.write_label()


class PromisesThroughRestores(Promises):
    steps = restores = 0  # of all histories

    def __init__(self):
        super().__init__()
        self.backup, self.revokers, self.own_keys = None, {}, {self.cast.agent.id, self.cast.operator.id}
        self.spare_replays = 10.0
        assert self.outsider.agent
        for customer in CUSTOMERS:
            # A link keeps the customer's row from being swept. A hold needs that row in the backup.
            row, now = describe_customer(customer, actor=self.cast.agent), timezone.now()
            PortalLink.objects.create(customer=row, created_at=now, expires_at=now + LONG_AFTER)
        for kind in ("key", "token", "member"):
            self.grant(kind)

    @rule(kind=st.sampled_from(["key", "token", "member"]))
    def grant(self, kind):
        if kind == "key":
            id_, revoke = self.cast.key("reader").id, revoke_key
        elif kind == "member":
            id_, revoke = add_member(self.cast.workspace, f"{marker()}@x.example", "viewer").user_id, remove_member
        else:
            id_, revoke = issue_token(CUSTOMERS[0], actor=self.cast.agent)[0].id, revoke_token
            Token.objects.filter(id=id_).update(expires_at=timezone.now() + LONG_AFTER)
        self.model.credentials[id_], self.revokers[id_] = True, partial(revoke, id_, actor=self.cast.system)

    @rule(choice=choices)
    def revoke(self, choice):
        if id_ := pick((id_ for id_, is_usable in self.model.credentials.items() if is_usable), choice):
            self.revokers[id_]()
            self.model.revoke(id_)
            self.check_credentials()

    @precondition(lambda self: len(self.model.decisions) > 5)  # or most restores would have little to replay
    @rule()
    def back_up(self):
        self.backup = transaction.savepoint(), self.model.back_up()

    def may_restore(self):
        """Replays are rationed. Restoring one old backup again and again would take most of the time."""
        return self.backup and self.model.decisions and self.spare_replays > 0

    @precondition(may_restore)
    @rule()
    def restore(self):
        PromisesThroughRestores.restores += 1
        self.spare_replays -= len(self.model.decisions)
        savepoint, model = self.backup
        transaction.savepoint_rollback(savepoint)
        self.tick(), replay_ledger(), commit()
        self.model = self.model.restored_from(model)
        # Before any job has run, as the first request would find it.
        self.agents_get_exactly_what_is_in_force_in_their_scope()
        self.check_credentials()

        confirm_restore(actor=self.cast.system), unpause_sweeps(actor=self.cast.system), commit()
        assert verify_audit(self.cast.workspace).ok
        self.run_jobs()
        self.say_everything_again()
        self.seen = self.snapshot()

    def check_credentials(self):
        usable = {
            *ApiKey.objects.filter(workspace=self.cast.workspace, revoked_at=None).values_list("id", flat=True),
            *Token.objects.filter(revoked_at=None).values_list("id", flat=True),
            *Membership.objects.values_list("user", flat=True),
        }
        usable -= self.own_keys | {writer.id for writer in self.writers.values()}
        assert usable == {id_ for id_, is_usable in self.model.credentials.items() if is_usable}

    @invariant()
    def each_step_commits(self):
        """Also takes the first backup, so that every history has one."""
        commit()
        if self.backup:
            PromisesThroughRestores.steps += 1
            self.spare_replays += 0.25
        else:
            self.back_up()


def commit():
    """As far as the ledger knows. No job is queued: the histories say when jobs run."""
    while connection.run_on_commit:
        if not isinstance(callback := connection.run_on_commit.pop(0)[1], partial):
            callback()
