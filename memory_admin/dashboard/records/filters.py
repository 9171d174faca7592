from datetime import date

import django_filters as filters
from django import forms

from records.db.dialect import has_id_among
from records.filters import RecordFilter
from records.models import RecordQuerySet
from records.models.record import WRITTEN_AS
from retention.expiry.forecast import going_on

OUTCOMES = {"accepted": "Accepted at once", "review": "Sent to review"}


class ChartedRecordFilter(RecordFilter):
    """With the filters that the charts' bars set."""

    outcome = filters.ChoiceFilter(
        method="written_as", choices=list(OUTCOMES.items()), widget=forms.HiddenInput, label="When written"
    )
    goes_on = filters.DateFilter(method="going", widget=forms.HiddenInput, label="Due to go on")

    def written_as(self, records: RecordQuerySet, _: str, outcome: str) -> RecordQuerySet:
        return records.filter(WRITTEN_AS[outcome])

    def going(self, records: RecordQuerySet, _: str, day: date) -> RecordQuerySet:
        return records.filter(has_id_among(going_on(self.workspace, day)))
