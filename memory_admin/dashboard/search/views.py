"""One box for customers, records and requests. It suggests; only an id identifies."""

from typing import Any

from django.db.models import Q

from memory_admin.dashboard.views import Page
from records.customers.search import search_customers
from records.errors import Invalid
from records.filters import MAX_QUERY_LENGTH, RecordFilter
from records.models import Customer, Workspace
from retention.models.erasure import AccessRequest, ErasureRequest, RequestSubject
from retention.requests.lookup import naming, referenced

SHOWN = 10


class Search(Page):
    template_name = "search/index.html"
    title = "Search"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        words = self.request.GET.get("q", "").strip()
        if len(words) > MAX_QUERY_LENGTH:
            raise Invalid(f"A search has at most {MAX_QUERY_LENGTH} characters.")
        if not words:
            return super().get_context_data(**kwargs)
        customers = list(search_customers(self.workspace, words)[: SHOWN + 1])
        records = list(RecordFilter({"q": words}, workspace=self.workspace).qs[: SHOWN + 1])
        return super().get_context_data(
            search_query=words,
            customers=customers[:SHOWN],
            more_customers=len(customers) > SHOWN,
            records=records[:SHOWN],
            more_records=len(records) > SHOWN,
            requests=_requests(self.workspace, words, customers),
            **kwargs,
        )


def _requests(workspace: Workspace, words: str, customers: list[Customer]) -> list[ErasureRequest | AccessRequest]:
    """Those with that reference or identifier, and those of the customers that were found."""
    theirs = RequestSubject.objects.filter(customer__in=customers).values("request")
    matches: dict[type[ErasureRequest | AccessRequest], Q] = {
        ErasureRequest: naming(workspace, words) | Q(id__in=theirs),
        AccessRequest: referenced(words) | Q(customer__in=customers),
    }
    found: list[ErasureRequest | AccessRequest] = []
    for model, match in matches.items():
        requests = model.objects.filter(match, workspace=workspace).select_related("workspace")
        found += requests.prefetch_related(model.PERSON).order_by("-received_at")[:SHOWN]
    return sorted(found, key=lambda request: request.received_at, reverse=True)[:SHOWN]
