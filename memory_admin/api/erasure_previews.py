"""Before an erasure is approved: finding the person, and previewing what would go."""

from typing import Annotated
from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import Body, Name
from memory_admin.api.request_clock import HANDLE, PROCESS
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, one_of
from records.vocabulary import GENERAL_PURPOSE
from retention.erasure.mentions import DOUBTS, Mention
from retention.erasure.others import standing_of
from retention.erasure.people import Candidate, find_person, with_counts, with_this_contact
from retention.erasure.places import PLACES
from retention.erasure.preview import count_outside, preview_erasure


class PersonSearch(Body):
    term: Name = about("An e-mail address, a phone number, a name or an id. From a privacy key, one of the first two.")


class PersonReply(Reply):
    customer: Annotated[str, Read("customer.external_id")]
    name: Annotated[str, Read("customer.name")]
    found_in: list[str] = about("`id`, `contact`, `name` or `records`.")
    records: int


class PeopleReply(Reply):
    results: list[PersonReply]


class PassageReply(Reply):
    column: str
    before: str
    match: str
    after: str


class MentionReply(Reply):
    id: UUID = about("Of the record, or of the other row that `place` names.")
    place: Annotated[str, one_of([each.name for each in PLACES]), Read("place.name")]
    kinds: list[str] = about("`email`, `phone`, `name` or `id`.")
    doubts: list[Annotated[str, one_of(list(DOUBTS))]] = about("If there are any, the doubtful part needs `redact`.")
    held: Annotated[bool, Read("is_held")]
    passages: list[PassageReply] = about("Empty for a purpose that the key does not read.")


class OtherReply(Reply):
    customer: Annotated[str, Read("other.customer")]
    because: Annotated[str, one_of(["contact", "alias"]), Read("other.because")]
    through: Annotated[TextOrNull, Read("other.through")] = about(
        "The other whom they are linked to, if not the person."
    )
    records: int
    held: Annotated[bool, Read("is_held")]
    request: UUID | None = about("Their own open erasure request.")


class CopyCountReply(Reply):
    name: str
    kind: str
    label: str
    count: int | None = about("Null if the store cannot count, or failed to.")
    error: str


class ErasurePreviewReply(Reply):
    digest: str
    counts: dict[str, int] = about("What would go, by store.")
    held: dict[str, int] = about("What legal holds keep, by store.")
    needs_officer: bool = about("There is something to decide, so a privacy key cannot approve it.")
    found: dict[str, int] = about("How many `others`, `mentions` and `doubtful` mentions there are.")
    others: list[OtherReply] = about(
        "Customers who may be the same person. If there are any, send `same_person`. A privacy key gets none."
    )
    mentions: list[MentionReply] = about("A privacy key gets none.")
    copies: list[CopyCountReply]


class FindPerson(ApiView):
    @route("Find a person's customer ids", body=PersonSearch, replies={200: PeopleReply}, needs=PROCESS)
    def post(self, body: Fields) -> Fields:
        """Searches ids, contacts, names and the text of records. A search only suggests."""
        if self.actor.can(HANDLE):
            return {"results": find_person(self.actor.workspace, body["term"])}
        found = with_this_contact(self.actor.workspace, body["term"], "term")
        return {"results": with_counts([Candidate(each, ["contact"]) for each in found])}


class Preview(ApiView):
    @route("Preview an erasure", replies={200: ErasurePreviewReply}, needs=PROCESS)
    def get(self, id: UUID) -> Fields:
        """For a request that waits at the step `decision`, it shows what the final check found."""
        preview = preview_erasure(id, actor=self.actor)
        found = {name: len(getattr(preview, name)) for name in ("others", "mentions", "doubtful")}
        listed: Fields = {"others": [], "mentions": []}
        if self.actor.can(HANDLE):
            mentions = [self._as_seen(each) for each in preview.mentions]
            listed = {"others": standing_of(self.actor.workspace, preview.others), "mentions": mentions}
        return ErasurePreviewReply.of(preview, found=found, copies=count_outside(id, actor=self.actor), **listed)

    def _as_seen(self, mention: Mention) -> Fields:
        is_readable = self.actor.reads_purpose(getattr(mention.row, "purpose", GENERAL_PURPOSE))
        return MentionReply.of(mention) if is_readable else MentionReply.of(mention, passages=[])


urlpatterns = [path("erasures/find", FindPerson.as_view()), path("erasures/<uuid:id>/preview", Preview.as_view())]
