from django.db import models
from django.db.models import Q
from django.utils import timezone

from records.models import Record, Workspace
from records.models.columns import Identified
from records.vocabulary import Authority, Category, Sensitive

ATTRIBUTES = ("category", "purpose", "authority", "key", "verified", "sensitive")
LIMITS = ("max_age_days", "idle_days", "keep_after_end_days")


class PolicyAction(models.TextChoices):
    DELETE = "delete", "Delete"
    REVIEW = "review", "Ask an operator"


class Policy(Identified):
    """How long the records that it matches are stored. An empty attribute matches any record."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="policies")
    name = models.CharField(max_length=255)

    category = models.CharField(max_length=12, choices=Category.choices, blank=True)
    purpose = models.CharField(max_length=255, blank=True)
    authority = models.CharField(max_length=10, choices=Authority.choices, blank=True)
    key = models.CharField(max_length=500, blank=True)
    sensitive = models.CharField(max_length=12, choices=Sensitive.choices, blank=True)
    verified = models.BooleanField(null=True, blank=True)

    max_age_days = models.PositiveIntegerField(null=True, blank=True)
    idle_days = models.PositiveIntegerField(null=True, blank=True)
    keep_after_end_days = models.PositiveIntegerField(null=True, blank=True)
    action = models.CharField(max_length=10, choices=PolicyAction.choices, default=PolicyAction.DELETE)

    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=~Q(max_age_days=None, idle_days=None, keep_after_end_days=None), name="a_policy_sets_a_limit"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def conditions(self) -> dict[str, str | bool]:
        """The attributes that it matches on, by the names that a record has for them."""
        return {name: getattr(self, name) for name in ATTRIBUTES if getattr(self, name) not in ("", None)}


class Disposition(models.Model):
    """A record that a sweep put before an operator. The next sweep drops the row if the record has gone."""

    record = models.OneToOneField(
        Record, models.DO_NOTHING, primary_key=True, related_name="disposition", db_constraint=False
    )
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    due_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["workspace", "due_at"], name="disposition_oldest")]
