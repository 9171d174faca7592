from django.db import models

from records.models.columns import Identified, JSONText
from records.models.workspace import Workspace
from records.vocabulary import Ruling


class PublishedSource(Identified):
    """A source's current version. A ref may name a customer, so only its fingerprint is kept."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    fingerprint = models.CharField(max_length=32)
    version = models.CharField(max_length=255)
    retired_versions = JSONText(default=list)
    published_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "fingerprint"], name="one_version_per_source")]


class Tombstone(models.Model):
    """The fingerprint of content that must not come back from the source that it came from.

    With a `ruling`, it is of words that must not go live again from any source.
    """

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+", db_index=False)
    fingerprint = models.CharField(max_length=32)
    ruling = models.CharField(max_length=20, choices=Ruling.choices, blank=True, db_default="")
    customer_fingerprint = models.CharField(max_length=32, blank=True)  # outlives the customer's row; empty if shared

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "fingerprint"], name="one_tombstone")]
        indexes = [models.Index(fields=["customer_fingerprint"], name="tombstone_by_customer")]
