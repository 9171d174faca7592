from datetime import datetime
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.urls import path

from memory_admin.accounts.actors import actor_names
from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import MAX_INTEGER, Id, Integer, Name, Query
from memory_admin.api.shapes import Reply, about, optional
from records.audit import search
from records.audit.chain import chain_of, verify_chain
from records.audit.feed import Place, read_feed
from records.audit.gaps import known_gaps
from records.audit.verify import AuditCheck, verify_audit
from records.errors import Invalid
from records.models import ActorKind, AuditEvent
from records.permissions import Permission

READ = Permission.READ_AUDIT
PLACE = ("after", "digest", "id")


class AuditQuery(paging.PageQuery):
    after: Integer = optional("For the feed: the `sequence` of the last event that you have, or 0.", ge=0, le=2**63 - 1)
    digest: Name = optional("That event's. If the log no longer has it, the reply is 409 with where to `resume`.")
    id: Id = optional("That event's. It makes `resume` exact.")
    record_id: Id = optional("Also finds the events that list it among their `details`, as `customer_id` does.")
    customer_id: Id = optional("The internal id, from `GET /customers`.")
    actor_id: Id = optional()
    action: Name = optional("Such as `record.approved`.")


class VerificationQuery(Query):
    last: Integer = optional("Only this many of the newest events.", ge=1, le=MAX_INTEGER)


class AuditEventReply(Reply):
    """Internal ids, codes and counts, and never content."""

    id: UUID
    workspace_id: UUID
    sequence: int
    at: datetime
    action: str
    actor_kind: ActorKind
    actor_id: UUID | None
    actor_name: str | None = about("The member's or the key's, as it is now. It is not part of the chain.")
    record_id: UUID | None
    customer_id: UUID | None
    details: dict[str, Any]
    digest: str
    link: str = optional("In the feed: the JSON text whose SHA-256 is `digest`. It begins with the previous digest.")


class GapReply(Reply):
    """A stretch of events that was lost when the database went back in time. Later events have its numbers."""

    first: int
    last: int = about("The last that is known of. More may have followed.")
    noticed_at: datetime
    confirmed_at: datetime | None = about("When an administrator said that it was a restore. Until then `ok` is false.")
    confirmed_by: UUID | None


class ChainCheckReply(Reply):
    ok: bool
    verified: int
    broken_at: int | None = about("The first event that is changed, missing or added.")
    gaps: list[GapReply]


class AuditEvents(ApiView):
    @route("List audit events", query=AuditQuery, replies={200: paging.page_of(AuditEventReply)}, needs=READ)
    def get(self, query: Fields) -> Fields:
        """Newest first. With `after` it is the feed: every event, oldest first, with what verifies the chain."""
        self.names = actor_names(self.actor.workspace)
        return self._feed(query) if query.keys() & set(PLACE) else self._search(query)

    def _feed(self, query: Fields) -> Fields:
        if strays := query.keys() - {*PLACE, "limit"}:
            raise Invalid.at(min(strays), "does not go with `after`: the feed has every event.")
        place = Place(**{name: query[name] for name in PLACE if name in query})
        if not place.after and place != Place():
            raise Invalid.at("after", "must be the `sequence` of the event whose `digest` or `id` you send.")
        stretch, url = read_feed(place, query["limit"], actor=self.actor), None
        if stretch.has_more:
            following = Place.behind(stretch.links[-1][0]).as_query() | {"limit": query["limit"]}
            url = self.request.build_absolute_uri(f"?{urlencode(following)}")
        return {"results": [self._show(event, link=link) for event, link in stretch.links], "next": url}

    def _search(self, query: Fields) -> Fields:
        asked = {name: query[name] for name in ("actor_id", "action") if name in query}
        events = chain_of(self.actor.workspace).filter(**asked)
        for name, narrow in (("record_id", search.of_record), ("customer_id", search.of_customer)):
            events = narrow(events, query[name]) if query.get(name) else events
        page = paging.page(self.request, query, events, "sequence")
        return page | {"results": list(map(self._show, page["results"]))}

    def _show(self, event: AuditEvent, **more: str) -> Fields:
        return AuditEventReply.of(event, actor_name=event.actor_id and self.names.get(event.actor_id), **more)


class VerifyAudit(ApiView):
    @route("Verify the hash chain", query=VerificationQuery, replies={200: ChainCheckReply}, needs=READ)
    def get(self, query: Fields) -> object:
        workspace = self.actor.workspace
        return AuditCheck(verify_chain(workspace, **query), known_gaps(workspace)) if query else verify_audit(workspace)


urlpatterns = [path("audit", AuditEvents.as_view()), path("audit/verify", VerifyAudit.as_view())]
