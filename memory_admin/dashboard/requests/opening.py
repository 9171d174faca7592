"""Opening requests: finding the person's ids first, or from a pasted list."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse, reverse_lazy
from django.utils import timezone

from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.requests.forms import ClockForm, ErasureForm, ManyErasuresForm, SearchForm
from memory_admin.dashboard.results import go_to_result
from memory_admin.dashboard.views import FormPage
from records.errors import Invalid, Problem
from records.models import Customer
from records.permissions import Permission
from retention.access.requests import open_access_request
from retention.erasure.intake import MAX_IDENTIFIERS, open_erasure, open_erasures
from retention.erasure.others import still_on_file
from retention.erasure.people import Candidate, find_person, near_matches, with_counts
from retention.requests.lookup import search_requests, usual_regime


class Opening(FormPage):
    permission = Permission.HANDLE_REQUESTS
    submit_label = "Open the request"
    cancel_url = reverse_lazy("requests:index")

    def get_initial(self) -> dict[str, Any]:
        return {"received_at": timezone.localdate(timezone=self.workspace.zone), "regime": usual_regime(self.workspace)}

    def stored(self) -> dict[str, Any]:
        return {}  # the initial values are only suggestions

    def clock(self, form: ClockForm) -> dict[str, Any]:
        return form.clock(timezone.now(), self.workspace.zone)


class OpeningForOnePerson(Opening):
    """One form with two buttons. "Find" searches and keeps all else, so ticks add up over several searches."""

    template_name = "requests/new.html"
    input_type = "checkbox"

    def load(self) -> None:
        self.sent = self.request.POST or self.request.GET
        self.search = SearchForm(self.sent)
        self.term = self.search.cleaned_data["q"] if self.search.is_valid() else ""
        self.found = find_person(self.workspace, self.term) if self.term else []
        ids = [each for each in map(_as_uuid, self.sent.getlist("customer")[: MAX_IDENTIFIERS + 1]) if each]
        self.ticked = list(Customer.objects.filter(workspace=self.workspace, id__in=ids).order_by("external_id"))

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return self.get(request) if "find" in request.POST else super().post(request)

    def get_form_kwargs(self) -> dict[str, Any]:
        if "find" not in self.request.POST:
            return super().get_form_kwargs()
        return {"initial": self.get_initial() | self.request.POST.dict()}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        near = near_matches(self.workspace, self.term) if self.term and not self.found else []
        alike = Customer.objects.filter(workspace=self.workspace, external_id__in=near)
        earlier = [Candidate(each, []) for each in self.ticked]
        candidates = {each.customer: each for each in (*earlier, *self.found, *(Candidate(c, ["near"]) for c in alike))}
        earlier_requests = list(search_requests(self.workspace, self.term)[:3]) if self.term else []
        return super().get_context_data(
            candidates=with_counts(list(candidates.values())),
            earlier_requests=earlier_requests,
            still_on_file=still_on_file(self.workspace, self.term, earlier_requests),
            **kwargs,
        )


class NewErasure(OpeningForOnePerson):
    title = "Open an erasure request"
    lead = "Nothing is erased until you have seen what would go and approved it."
    form_class = ErasureForm

    def act(self, form: ErasureForm) -> str:
        unlisted = form.cleaned_data["unlisted"]
        ids = [*(each.external_id for each in self.ticked), *unlisted]
        if not ids:
            raise Invalid("Find the person, and tick each id that is theirs.")
        options = {"contacts": form.cleaned_data["contacts"], "insist": bool(unlisted), **self.clock(form)}
        request = open_erasure(ids, actor=self.actor, **options)
        return reverse("requests:detail", args=[request.id])


class NewAccessRequest(OpeningForOnePerson):
    title = "Open an access request"
    lead = "For someone who asks what is held about them. A person with several ids needs a request for each."
    form_class = ClockForm
    input_type = "radio"
    cancel_url = reverse_lazy("requests:access_index")

    def act(self, form: ClockForm) -> str:
        if len(self.ticked) != 1:
            raise Invalid("Find the person, and choose their id.")
        request = open_access_request(self.ticked[0].external_id, actor=self.actor, **self.clock(form))
        return reverse("requests:access", args=[request.id])


class NewErasures(Opening):
    template_name = "requests/new_many.html"
    title = "Erasure requests from a list"
    lead = "Each gets a request of its own. Those with nothing doubtful can then be approved together."
    submit_label = "Open the requests"
    form_class = ManyErasuresForm

    def get_initial(self) -> dict[str, Any]:
        return super().get_initial() | self.result.get("left", {})

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(refused=self.result.get("refused"), **kwargs)

    def act(self, form: ManyErasuresForm) -> HttpResponse | str:
        ids, options = form.cleaned_data["customers"], {"insist": form.cleaned_data["insist"], **self.clock(form)}
        results = open_erasures(ids, actor=self.actor, **options)
        refused = [(each, result) for each, result in zip(ids, results, strict=True) if isinstance(result, Problem)]
        if opened := len(ids) - len(refused):
            messages.success(self.request, f"{opened:,} request{'s were' if opened > 1 else ' was'} opened.")
        if not refused:
            return reverse("requests:index", query={"status": "open"})
        # The refused ids stay in the form, to be mended and sent again.
        left = self.request.POST.dict() | {"customers": "\n".join(dict(refused))}
        causes = [(each, {"detail": in_labels(problem, form), "extra": problem.extra}) for each, problem in refused]
        return go_to_result(self.request, self.request.path, left=left, refused=causes)


def _as_uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None
