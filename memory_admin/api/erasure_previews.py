"""Before an erasure is approved: finding the person, and previewing what would go."""

from typing import Annotated
from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import Body, Name
from memory_admin.api.request_clock import HANDLE
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, one_of
from retention.erasure.mentions import DOUBTS
from retention.erasure.others import standing_of
from retention.erasure.people import find_person
from retention.erasure.places import PLACES
from retention.erasure.preview import count_outside, preview_erasure


class PersonSearch(Body):
    term: Name = about("An e-mail address, a phone number, a name or an id.")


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
    passages: list[PassageReply]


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
    others: list[OtherReply] = about("Customers who may be the same person. If there are any, send `same_person`.")
    mentions: list[MentionReply]
    copies: list[CopyCountReply]


class FindPerson(ApiView):
    @route("Find a person's customer ids", body=PersonSearch, replies={200: PeopleReply}, needs=HANDLE)
    def post(self, body: Fields) -> Fields:
        """Searches ids, contacts, names and the text of records. A search only suggests."""
        return {"results": find_person(self.actor.workspace, body["term"])}


class Preview(ApiView):
    @route("Preview an erasure", replies={200: ErasurePreviewReply}, needs=HANDLE)
    def get(self, id: UUID) -> Fields:
        """For a request that waits at the step `decision`, it shows what the final check found."""
        preview = preview_erasure(id, actor=self.actor)
        others = standing_of(self.actor.workspace, preview.others)
        return ErasurePreviewReply.of(preview, others=others, copies=count_outside(id, actor=self.actor))


urlpatterns = [path("erasures/find", FindPerson.as_view()), path("erasures/<uuid:id>/preview", Preview.as_view())]
