from collections.abc import Callable
from typing import cast

from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponse
from django.urls import resolve
from django.utils.cache import add_never_cache_headers

Handler = Callable[[HttpRequest], HttpResponse]

PATHS_FOR_PROGRAMS = ("/api/",)


def skip_the_rest_for_programs(get_response: Handler) -> Handler:
    """Programs have no session, cookies or messages, so their requests go straight to the view."""
    call_view = cast(Handler, convert_exception_to_response(_call_view))

    def middleware(request: HttpRequest) -> HttpResponse:
        return (call_view if request.path_info.startswith(PATHS_FOR_PROGRAMS) else get_response)(request)

    return middleware


def _call_view(request: HttpRequest) -> HttpResponse:
    match = request.resolver_match = resolve(request.path_info)
    response = match.func(request, *match.args, **match.kwargs)
    response.headers.setdefault("Cache-Control", "no-store")
    return response.render() if hasattr(response, "render") else response


def never_store(get_response: Handler) -> Handler:
    """A page in a browser's or a proxy's cache would outlive an erasure."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware
