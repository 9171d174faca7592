from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.urls import path
from pydantic import ConfigDict, WithJsonSchema, model_validator

from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import MAX_ITEMS, Body, CustomerId, Key, Name, Text, Time
from memory_admin.api.runs import RUN
from memory_admin.api.shapes import Read, Reply, about, one_of, optional
from records.extraction.conversation import SPEAKERS
from records.extraction.job import COUNTS, get_extraction, hand_in
from records.extraction.prompt import ERRORS
from records.models.transcript import ExtractionStatus
from records.permissions import Permission
from records.tracing import in_run

Content = Annotated[Any | None, WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array"}, {"type": "null"}]})]


class ConversationMessage(Body):
    """As OpenAI's or Anthropic's SDK keeps it. Other members, such as `name` and `tool_calls`, are passed over."""

    model_config = ConfigDict(extra="ignore")

    role: Annotated[str, one_of(SPEAKERS)] = optional("`user` is the customer. Only an item with a `type` has none.")
    content: Content = optional("Text, or parts, of which the text and the tools' results are read.")
    type: Text = optional("Of an item of OpenAI's Responses API.")
    output: Any = optional("A tool's result, in such an item.")
    audio: Any = optional("A spoken reply, of which the `transcript` is read.")

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        return {name: part for name, part in sent.items() if part is not None or name == "content"}


class ConversationSource(Body):
    system: Name
    ref: Key


class Conversation(Body):
    customer: CustomerId
    messages: list[ConversationMessage] = about(min_length=1, max_length=MAX_ITEMS)
    source: ConversationSource
    said_at: Time = optional("When the conversation took place, if not just now. Its memories hold from then.")
    purpose: Name = optional()
    case: Name = optional("Limits every extracted record to this case.")
    run: Name = optional(RUN)


class ExtractionCountsReply(Reply):
    accepted: int
    review: int
    duplicate: int
    refused: int
    outdated: int = about("Known records that a memory ended, or will end if a reviewer agrees.")
    unsupported: int = about("Dropped, since the excerpt is not in the conversation.")
    malformed: int
    withheld_messages: int = about("Messages left out for a secret, or a sensitive kind that is refused.")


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
    counts: Annotated[ExtractionCountsReply, Read(lambda job: dict.fromkeys(COUNTS, 0) | job.counts)]
    record_ids: list[UUID]
    created_at: datetime
    finished_at: datetime | None


class Extractions(ApiView):
    @changes(
        "Hand in a finished conversation", body=Conversation, replies={202: ExtractionReply}, needs=Permission.EXTRACT
    )
    def post(self, body: Fields) -> Done:
        """A job asks the configured model for memories, writes them with `model` authority, and deletes the words."""
        parts = {name: part for name, part in body.items() if name not in ("source", "run")}
        source, actor = body["source"], in_run(self.actor, body["customer"], body.get("run", ""))
        transcript = hand_in(**parts, source_system=source["system"], source_ref=source["ref"], actor=actor)
        return Done(202, {"id": transcript.id}, customers=[transcript.customer_id], live=transcript)

    def reply(self, done: Done, body: Fields) -> object:
        return done.live or get_extraction(done.facts["id"], actor=self.actor)


class Extraction(ApiView):
    @route("Read an extraction's outcome", replies={200: ExtractionReply}, needs=Permission.EXTRACT)
    def get(self, id: UUID) -> object:
        return get_extraction(id, actor=self.actor)


urlpatterns = [path("extractions", Extractions.as_view()), path("extractions/<uuid:id>", Extraction.as_view())]
