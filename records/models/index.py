from django.db import models

from records.models.record import Record


class IndexEntry(models.Model):
    """A record's row in the search index: an ordinary table, so that it goes in the record's transaction."""

    # On PostgreSQL a migration makes its foreign key cascade.
    record = models.OneToOneField(Record, models.DO_NOTHING, primary_key=True, related_name="index_entry")
    terms_version = models.PositiveSmallIntegerField(default=1)  # the TERMS_VERSION that made the next three
    terms = models.TextField()  # each with a space on both sides
    folded = models.TextField()  # every part that holds free text, case-folded: for finding mentions
    digits = models.TextField()  # the long numbers in `folded`, without their punctuation: for finding phone numbers
    vector = models.BinaryField(null=True)  # one signed byte a dimension
    vector_model = models.CharField(max_length=32, blank=True)  # Embedder.id

    class Meta:
        indexes = [
            models.Index(fields=["vector_model"], name="index_entry_by_model"),
            models.Index(fields=["terms_version"], name="index_entry_by_version"),
        ]
