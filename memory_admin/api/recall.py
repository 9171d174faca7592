from dataclasses import asdict
from typing import Any

from django.urls import path
from rest_framework import serializers as described

from memory_admin.api import strict
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.representations import RecalledRecordSerializer, recalled_record
from records.permissions import Permission
from records.recall.answer import MAX_LIMIT, MAX_OFFSET, Question, recall
from records.recall.fetch import RecalledRecord
from records.recall.profile import DEFAULT_TOKENS, MAX_TOKENS, read_profile
from records.validation import MAX_KEY_LENGTH
from records.vocabulary import Category


class ScopedRead(strict.Body):
    customer = strict.Name(required=False, help_text="Required with a key. A token names its own customer.")
    purpose = strict.Name(required=False, help_text="Records of this purpose and of `general` are considered.")
    case = strict.Name(required=False, help_text="Records of this case and of no case are considered.")


class RecallQuestion(ScopedRead):
    query = strict.Text(required=False, help_text="Without one, the newest records come first.")
    as_of = strict.Time(required=False, help_text="What was valid then. Not for tokens.")
    category = strict.Choice(Category.values, required=False)
    key = strict.Name(required=False, max_length=MAX_KEY_LENGTH)
    key_prefix = strict.Text(required=False, max_length=MAX_KEY_LENGTH)
    limit = strict.Integer(required=False, min_value=1, max_value=MAX_LIMIT, help_text="10 by default.")
    offset = strict.Integer(required=False, max_value=MAX_OFFSET)


class ProfileQuestion(ScopedRead):
    max_tokens = strict.Integer(
        required=False, min_value=1, max_value=MAX_TOKENS, help_text=f"{DEFAULT_TOKENS} by default."
    )


class RecallResultSerializer(RecalledRecordSerializer):
    change_pending = described.BooleanField(help_text="A newer value waits for review, so it is worth asking.")


class KeyConflictSerializer(described.Serializer):
    key = described.CharField()
    prevails = described.UUIDField()
    yields = described.ListField(child=described.UUIDField())


class RecallSerializer(described.Serializer):
    records = RecallResultSerializer(many=True)
    has_more = described.BooleanField()
    conflicts = KeyConflictSerializer(many=True)
    prevailing = RecallResultSerializer(many=True, help_text="Those that win a conflict and are not in `records`.")
    ranking = described.ChoiceField(["newest", "keyword", "hybrid"])
    notice = described.CharField(allow_null=True, help_text="Why a configured embedding model was not used.")


class ProfileSerializer(described.Serializer):
    text = described.CharField(allow_blank=True)
    record_ids = described.ListField(child=described.UUIDField())


def _result(record: RecalledRecord, customer: str) -> dict[str, Any]:
    return recalled_record(record, customer) | {"change_pending": record.change_pending}


class Recall(ApiView):
    @route("Recall", body=RecallQuestion, replies={200: RecallSerializer}, needs=Permission.RECALL)
    def post(self, body: Fields) -> Fields:
        """The customer's records and the shared ones that are accepted and valid, best first."""
        recalled = recall(Question(**body), actor=self.actor)
        customer = recalled.scope.customer
        return {
            "records": [_result(record, customer) for record in recalled.records],
            "has_more": recalled.has_more,
            "conflicts": [asdict(conflict) for conflict in recalled.conflicts],
            "prevailing": [_result(record, customer) for record in recalled.prevailing],
            "ranking": recalled.ranking,
            "notice": recalled.notice or None,
        }


class Profile(ApiView):
    @route("Read a profile", body=ProfileQuestion, replies={200: ProfileSerializer}, needs=Permission.RECALL)
    def post(self, body: Fields) -> Fields:
        """A short card for the start of a run: typed values, and what a system, staff or a reviewer vouched for."""
        profile = read_profile(**body, actor=self.actor)
        return {"text": profile.text, "record_ids": profile.record_ids}


urlpatterns = [path("recall", Recall.as_view()), path("profile", Profile.as_view())]
