from typing import Annotated, Any
from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import (
    MAX_ITEMS,
    Body,
    Boolean,
    CustomerId,
    Integer,
    JsonObject,
    Key,
    Name,
    Number,
    Text,
    Time,
)
from memory_admin.api.representations import RecalledRecordReply
from memory_admin.api.runs import ARM, RUN
from memory_admin.api.shapes import Reply, TextOrNull, about, one_of, optional
from records.actor import Actor
from records.permissions import Permission
from records.recall.answer import Recalled, recall
from records.recall.fetch import RecalledRecord
from records.recall.profile import DEFAULT_TOKENS, MAX_TOKENS, read_profile
from records.recall.question import MAX_LIMIT, MAX_OFFSET, Question
from records.tracing import in_run
from records.validation import MAX_KEY_LENGTH
from records.vocabulary import Authority, Category

IN_BASELINE = "This is a baseline run, so it gets only what binds and what it wrote itself."


class ScopedRead(Body):
    customer: CustomerId = optional("Required with a key. A token names its own customer.")
    purpose: Name = optional("Records of this purpose and of `general` are considered.")
    case: Name = optional("Records of this case and of no case are considered.")
    run: Name = optional(RUN)
    baseline: Boolean = optional(ARM)


class RecallQuestion(ScopedRead):
    query: Text = optional("Without one, the newest records come first.")
    as_of: Time = optional("What was valid then. Not for tokens.")
    category: Category = optional()
    key: Key = optional()
    key_prefix: Text = optional(max_length=MAX_KEY_LENGTH)
    not_key_prefix: Text = optional("Leaves out the keys that start so.", max_length=MAX_KEY_LENGTH)
    shared: Boolean = optional("Only the shared records, or only the customer's.")
    authority: list[Authority] = optional("Only records with one of these.", min_length=1, max_length=MAX_ITEMS)
    verified: Boolean = optional()
    since: Time = optional("`valid_from` is this time or later.")
    until: Time = optional("`valid_from` is before this time.")
    metadata: JsonObject = optional("Members that a record's metadata must have, with equal values.")
    min_similarity: Number = optional("Drops what shares no word with the query and has a lower cosine.", ge=-1, le=1)
    newer: Boolean = optional("`false` leaves `newer` empty.")
    limit: Integer = optional("10 by default.", ge=1, le=MAX_LIMIT)
    offset: Integer = optional(ge=0, le=MAX_OFFSET)


class ProfileQuestion(ScopedRead):
    max_tokens: Integer = optional(f"{DEFAULT_TOKENS} by default.", ge=1, le=MAX_TOKENS)


class RecallResultReply(RecalledRecordReply):
    change_pending: bool = about("A newer value waits for review, so it is worth asking.")
    maybe_outdated_by: UUID | None = about("A later record that a model thinks repeats or outdates this one.")
    score: float | None = about("Higher is better. Comparable within one reply, and null if no query ranked it.")
    similarity: float | None = about("Its cosine with the query. Null without a query, a model or a vector.")
    ask_again: bool = about("Its field is confirmed in each case, and this case has not done so yet.")


class NewerResultReply(RecallResultReply):
    follows: UUID = about("The result that it is dated after, and may have overtaken.")


class KeyConflictReply(Reply):
    key: str
    prevails: UUID
    yields: list[UUID]


class RecallReply(Reply):
    records: list[RecallResultReply]
    has_more: bool
    conflicts: list[KeyConflictReply]
    prevailing: list[RecallResultReply] = about("Those that win a conflict and are not in `records`.")
    newer: list[NewerResultReply] = about("With a query: up to three records that are dated after a result.")
    ranking: Annotated[str, one_of(["newest", "keyword", "hybrid"])]
    notice: TextOrNull = about("Why a configured embedding model was not used, or not for the whole query.")
    baseline: bool = about(IN_BASELINE)


class ProfileReply(Reply):
    text: str
    record_ids: list[UUID]
    omitted: int = about("How many records did not fit. Recall finds them.")
    baseline: bool = about(IN_BASELINE)


def _in_its_run(actor: Actor, body: Fields) -> Actor:
    return in_run(actor, actor.customer_named(body.get("customer")), body.pop("run", ""), body.pop("baseline", None))


def _result(record: RecalledRecord, recalled: Recalled) -> dict[str, Any]:
    return RecallResultReply.of(record, customer=recalled.scope.customer if record.customer_id else None)


def unranked(record: RecalledRecord, customer: str | None) -> dict[str, Any]:
    return RecallResultReply.of(record, customer=customer, score=None)


class Recall(ApiView):
    @route("Recall", body=RecallQuestion, replies={200: RecallReply}, needs=Permission.RECALL)
    def post(self, body: Fields) -> Fields:
        """The customer's records and the shared ones that are accepted and valid, best first."""
        actor = _in_its_run(self.actor, body)
        recalled = recall(Question(**body), actor=actor)
        return RecallReply.of(
            recalled,
            baseline=actor.is_in_baseline,
            records=[_result(record, recalled) for record in recalled.records],
            prevailing=[_result(record, recalled) for record in recalled.prevailing],
            newer=[_result(record, recalled) | {"follows": result} for record, result in recalled.newer.items()],
        )


class Profile(ApiView):
    @route("Read a profile", body=ProfileQuestion, replies={200: ProfileReply}, needs=Permission.RECALL)
    def post(self, body: Fields) -> object:
        """A short card for the start of a run: typed values, and what a system, staff or a reviewer vouched for."""
        actor = _in_its_run(self.actor, body)
        return ProfileReply.of(read_profile(**body, actor=actor), baseline=actor.is_in_baseline)


urlpatterns = [path("recall", Recall.as_view()), path("profile", Profile.as_view())]
