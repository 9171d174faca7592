from uuid import UUID

from django.urls import path
from rest_framework import serializers as described

from memory_admin.api import strict
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from records.extraction.job import get_extraction, hand_in
from records.extraction.prompt import ERRORS, ROLES
from records.models import Transcript
from records.models.transcript import ExtractionStatus
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH


class ConversationMessage(strict.Body):
    role = strict.Choice(ROLES, help_text="`user` is the customer.")
    content = strict.Text()


class ConversationSource(strict.Body):
    system = strict.Name()
    ref = strict.Name(max_length=MAX_KEY_LENGTH)


class Conversation(strict.Body):
    customer = strict.Name()
    messages = strict.List(child=ConversationMessage(), min_length=1)
    source = ConversationSource()  # type: ignore[assignment]
    purpose = strict.Name(required=False)
    case = strict.Name(required=False, help_text="Limits every extracted record to this case.")


class ExtractionCountsSerializer(described.Serializer):
    accepted = described.IntegerField()
    review = described.IntegerField()
    duplicate = described.IntegerField()
    refused = described.IntegerField()
    unsupported = described.IntegerField(help_text="Dropped, since the excerpt is not in the conversation.")
    malformed = described.IntegerField()
    withheld_messages = described.IntegerField(help_text="Messages left out for a card number or a credential.")


class ExtractionErrorSerializer(described.Serializer):
    code = described.CharField()
    message = described.CharField()


class ExtractionSerializer(described.Serializer):
    id = described.UUIDField()
    status = described.ChoiceField(ExtractionStatus.values)
    attempts = described.IntegerField()
    error = ExtractionErrorSerializer(allow_null=True, help_text="Why the last attempt failed.")
    counts = ExtractionCountsSerializer()
    record_ids = described.ListField(child=described.UUIDField())
    created_at = described.DateTimeField()
    finished_at = described.DateTimeField(allow_null=True)


def _shown(transcript: Transcript) -> Fields:
    plain = ("id", "status", "attempts", "counts", "record_ids", "created_at", "finished_at")
    error = {"code": transcript.error, "message": ERRORS[transcript.error]} if transcript.error else None
    return {name: getattr(transcript, name) for name in plain} | {"error": error}


class Extractions(ApiView):
    @changes(
        "Hand in a finished conversation",
        body=Conversation,
        replies={202: ExtractionSerializer},
        needs=Permission.EXTRACT,
    )
    def post(self, body: Fields) -> Done:
        """A job asks the configured model for memories, writes them with `model` authority, and deletes the words."""
        parts = {name: part for name, part in body.items() if name != "source"}
        source = body["source"]
        transcript = hand_in(**parts, source_system=source["system"], source_ref=source["ref"], actor=self.actor)
        return Done(202, {"id": transcript.id}, customers=[transcript.customer_id], live=transcript)

    def reply(self, done: Done, body: Fields) -> Fields:
        return _shown(done.live or get_extraction(done.facts["id"], actor=self.actor))


class Extraction(ApiView):
    @route("Read an extraction's outcome", replies={200: ExtractionSerializer}, needs=Permission.EXTRACT)
    def get(self, id: UUID) -> Fields:
        return _shown(get_extraction(id, actor=self.actor))


urlpatterns = [path("extractions", Extractions.as_view()), path("extractions/<uuid:id>", Extraction.as_view())]
