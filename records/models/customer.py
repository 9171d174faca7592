from django.db import models
from django.utils import timezone

from records.contacts import split_stored
from records.models.columns import Identified, JSONText
from records.models.workspace import Workspace


class Customer(Identified):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="customers", db_index=False)
    external_id = models.CharField(max_length=255)
    name = models.CharField(max_length=255, blank=True)
    aliases = JSONText(default=list)
    emails = JSONText(default=list)
    phones = JSONText(default=list)
    # Those that were replaced. They are not shown, and still lead a privacy request to the customer.
    former_emails = JSONText(default=list)
    former_phones = JSONText(default=list)
    said_by_agents = JSONText(default=dict)  # {part: values} that no source or operator has given
    search_text = models.TextField(blank=True)  # all of the above, in any spelling's common form
    name_keys = models.TextField(blank=True, default="", db_default="")  # how the words of the names may sound
    created_at = models.DateTimeField(default=timezone.now)
    restricted_at = models.DateTimeField(null=True, blank=True)  # by a verified erasure request
    paused_at = models.DateTimeField(null=True, blank=True)  # by a Restriction
    not_before = models.DateTimeField(null=True, blank=True)  # after a reinstatement: the time of the erasure
    # Always the account that has the records now, through any number of merges. The lock keeps the link whole.
    merged_into = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, blank=True, related_name="former_rows", db_constraint=False
    )
    has_former_ids = models.BooleanField(default=False, db_default=False)  # spares every other write a look for them

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workspace", "external_id"], name="one_customer_per_id"),
            models.CheckConstraint(condition=~models.Q(external_id=""), name="customer_has_an_id"),
        ]
        indexes = [
            models.Index(fields=["workspace", "created_at"], name="customer_newest"),
            models.Index(fields=["workspace"], condition=models.Q(paused_at__isnull=False), name="customer_paused"),
        ]

    @property
    def display_name(self) -> str:
        return self.name or self.external_id

    @property
    def is_restricted(self) -> bool:
        return bool(self.restricted_at or self.paused_at)

    @property
    def all_emails(self) -> list[str]:
        return [*self.emails, *self.former_emails]

    @property
    def all_phones(self) -> list[str]:
        return split_stored([*self.phones, *self.former_phones])


class Merge(Identified):
    """It stays after an undo, since the access log of either customer may name the other's records."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    into = models.ForeignKey(Customer, models.CASCADE, related_name="+")
    merged_at = models.DateTimeField()
    merged_by = models.UUIDField(null=True)
    settled = JSONText(default=list)  # for an undo: the ids, codes and dates of the records that it changed
    undone_at = models.DateTimeField(null=True)


def first_customer_column() -> "models.CharField[str | None, str | None]":
    """For a row that a merge moved: the id that it was stored under."""
    return models.CharField(max_length=255, null=True)


class ErasedCustomer(Identified):
    """All that stays of an erased customer: enough to refuse a late write."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    fingerprint = models.CharField(max_length=32)  # Workspace.customer_fingerprint
    erased_at = models.DateTimeField()
    reinstated_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "fingerprint"], name="one_mark_per_erased_id")]


class ClosedCase(Identified):
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="closed_cases", db_index=False)
    first_customer = first_customer_column()
    name = models.CharField(max_length=255)
    closed_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["customer", "name"], name="a_case_closes_once")]
