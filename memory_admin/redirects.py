"""Where a page sends the browser next."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect


def go_to(request: HttpRequest, to: str) -> HttpResponse:
    """A redirect that htmx follows with the whole window."""
    response = redirect(to)
    return HttpResponseClientRedirect(response.url) if request.headers.get("HX-Request") else response


def way_back(request: HttpRequest, otherwise: str = "") -> str:
    """The page that a form was on, or else the overview."""
    for url in (request.POST.get("next", ""), request.headers.get("Referer", "")):
        if url.startswith(("/", "http")) and url_has_allowed_host_and_scheme(url, {request.get_host()}):
            return url
    return otherwise or reverse("overview:index")
