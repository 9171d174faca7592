from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import MAX_ITEMS, Body, Key, Name, Text
from memory_admin.api.shapes import Read, Reply, about, one_of, optional
from records.extraction.job import get_extraction, hand_in
from records.extraction.prompt import ERRORS, ROLES
from records.models.transcript import ExtractionStatus
from records.permissions import Permission


class ConversationMessage(Body):
    role: Annotated[str, one_of(ROLES)] = about("`user` is the customer.")
    content: Text


class ConversationSource(Body):
    system: Name
    ref: Key


class Conversation(Body):
    customer: Name
    messages: list[ConversationMessage] = about(min_length=1, max_length=MAX_ITEMS)
    source: ConversationSource
    purpose: Name = optional()
    case: Name = optional("Limits every extracted record to this case.")


class ExtractionCountsReply(Reply):
    accepted: int
    review: int
    duplicate: int
    refused: int
    unsupported: int = about("Dropped, since the excerpt is not in the conversation.")
    malformed: int
    withheld_messages: int = about("Messages left out for a card number or a credential.")


class ExtractionErrorReply(Reply):
    code: str
    message: str


class ExtractionReply(Reply):
    id: UUID
    status: ExtractionStatus
    attempts: int
    error: Annotated[
        ExtractionErrorReply | None,
        Read(lambda job: {"code": job.error, "message": ERRORS[job.error]} if job.error else None),
    ] = about("Why the last attempt failed.")
    counts: ExtractionCountsReply
    record_ids: list[UUID]
    created_at: datetime
    finished_at: datetime | None


class Extractions(ApiView):
    @changes(
        "Hand in a finished conversation", body=Conversation, replies={202: ExtractionReply}, needs=Permission.EXTRACT
    )
    def post(self, body: Fields) -> Done:
        """A job asks the configured model for memories, writes them with `model` authority, and deletes the words."""
        parts = {name: part for name, part in body.items() if name != "source"}
        source = body["source"]
        transcript = hand_in(**parts, source_system=source["system"], source_ref=source["ref"], actor=self.actor)
        return Done(202, {"id": transcript.id}, customers=[transcript.customer_id], live=transcript)

    def reply(self, done: Done, body: Fields) -> object:
        return done.live or get_extraction(done.facts["id"], actor=self.actor)


class Extraction(ApiView):
    @route("Read an extraction's outcome", replies={200: ExtractionReply}, needs=Permission.EXTRACT)
    def get(self, id: UUID) -> object:
        return get_extraction(id, actor=self.actor)


urlpatterns = [path("extractions", Extractions.as_view()), path("extractions/<uuid:id>", Extraction.as_view())]
