from django.db import models
from django.utils import timezone

from records.models.columns import Identified, JSONText
from records.models.workspace import Workspace
from records.vocabulary import Consequence


class Field(Identified):
    """The declaration of a key."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="fields", db_index=False)
    key = models.CharField(max_length=500)
    description = models.TextField(blank=True)
    schema = JSONText()
    schema_version = models.PositiveIntegerField(default=1)
    consequence = models.CharField(max_length=10, choices=Consequence.choices)
    owner = models.CharField(max_length=255, blank=True)  # the system to ask for an `owned` value
    confirm_after_days = models.PositiveIntegerField(null=True, blank=True)
    confirm_each_case = models.BooleanField(default=False)
    sensitive = JSONText(default=list)  # the labels that each of its records gets
    created_at = models.DateTimeField(default=timezone.now)

    is_new_schema = False  # on the field that a declaration returns

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_field_per_key")]
