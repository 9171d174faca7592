"""What a customer sees when the server fails. The dashboard's pages for that speak English, and link to itself."""

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import Resolver404, resolve
from django.utils import translation

from memory_admin.portal import languages


def customers_page(request: HttpRequest, *, was_sent_already: bool = False) -> str:
    """Empty unless the request is for a customer's own page. It needs no database, and works from a middleware."""
    try:
        if resolve(request.path_info).namespace != "portal":
            return ""
    except Resolver404:
        return ""
    with translation.override(languages.of_visitor(request)):
        return render_to_string("portal/failure.html", {"was_sent_already": was_sent_already})
