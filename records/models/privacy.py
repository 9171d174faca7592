from django.db import models
from django.db.models import Q

from records.models.audit import ActorKind
from records.models.columns import Identified
from records.models.customer import Customer
from records.models.workspace import Workspace, is_stand_in
from records.vocabulary import REFUSABLE_BASES, Basis


class Purpose(Identified):
    """The declaration of a purpose. Records name theirs by `name`, declared or not."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="purposes", db_index=False)
    name = models.CharField(max_length=255)
    basis = models.CharField(max_length=20, choices=Basis.choices)
    description = models.TextField(blank=True)  # for customers
    withheld = models.BooleanField(default=False)  # from the customer's page and copy
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_purpose_per_name")]

    @property
    def is_refusable(self) -> bool:
        return self.basis in REFUSABLE_BASES

    @property
    def has_lost_name(self) -> bool:
        return is_stand_in(self.name)


class Consent(Identified):
    """One answer of a customer's, a yes or a no. Earlier ones stay, as the proof."""

    customer = models.ForeignKey(Customer, models.PROTECT, related_name="consents")
    purpose = models.ForeignKey(Purpose, models.PROTECT, related_name="consents")
    given = models.BooleanField()
    stands = models.BooleanField()  # it is the one that counts
    source = models.TextField()
    answered_at = models.DateTimeField()
    recorded_at = models.DateTimeField()
    recorded_by_kind = models.CharField(max_length=10, choices=ActorKind.choices)
    recorded_by = models.UUIDField(null=True)
    merged_from = models.UUIDField(null=True)  # on a copy that a merge brought along: the customer who gave it

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["customer", "purpose"], condition=Q(stands=True), name="one_answer_stands")
        ]


class Restriction(Identified):
    """While one stands, the customer's records are kept and not used, and their `paused_at` is set."""

    customer = models.ForeignKey(Customer, models.PROTECT, related_name="restrictions")
    reason = models.TextField()
    placed_at = models.DateTimeField()
    placed_by = models.UUIDField(null=True)
    lifted_at = models.DateTimeField(null=True)
    lifted_by = models.UUIDField(null=True)
