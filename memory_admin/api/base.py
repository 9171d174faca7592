"""What every route shares. A view names its input and replies with `route` or `changes`, and calls an action.

class CloseCase(ApiView):
    @changes("Close a case", body=CaseName, replies={200: ClosedCase}, needs=Permission.CLOSE_CASES)
    def post(self, body: Fields) -> Done:
        return Done(200, {"ended": close_case(body["customer"], body["case"], actor=self.actor)})
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.signals import got_request_exception
from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from memory_admin.api import schema
from memory_admin.api.admission import admit, bearer_secret
from memory_admin.api.idempotency import Done, once
from memory_admin.api.problems import MethodNotAllowed, as_problem, problem_response
from memory_admin.api.strict import Body, Query
from memory_admin.api.wire import JsonRenderer, read_json
from records.actor import Actor
from records.errors import Invalid, Problem
from records.permissions import Permission

__all__ = ["ApiView", "Done", "Fields", "changes", "route"]

Fields = dict[str, Any]
Handler = Callable[..., Any]


class ApiView(APIView):
    authentication_classes = ()
    permission_classes = ()
    renderer_classes = (JsonRenderer,)
    http_method_names = ["get", "post", "put", "delete"]

    actor: Actor
    secret: str
    sent: Any = None  # the body, before validation

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        request.accepted_renderer, request.accepted_media_type = JsonRenderer(), JsonRenderer.media_type
        if request.method not in self.allowed_methods:
            raise MethodNotAllowed(f"This route takes {' and '.join(self.allowed_methods)}.")
        self.secret = bearer_secret(request.headers.get("Authorization", ""))
        self.actor = admit(self.secret)

    def parser_for(self, shape: type[Body]) -> Callable[[Any], Fields]:
        return shape(context={"zone": self.actor.workspace.zone}).parse

    def reply(self, done: Done, body: Fields) -> Any:
        """The body of a `changes` route's reply, for the first request and for a repeat."""
        return done.facts

    def handle_exception(self, exc: Exception) -> Any:
        if not isinstance(exc, Problem):
            got_request_exception.send(sender=None, request=self.request._request)
        return problem_response(as_problem(exc))

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


def route(
    summary: str,
    *,
    replies: dict[int, Any],
    body: type[Body] | None = None,
    query: type[Query] | None = None,
    needs: Permission | None = None,
    **described: Any,
) -> Callable[[Handler], Handler]:
    """For a read, a PUT or a DELETE. The method gets `body`, `query` and the path's parts, and returns the reply.

    `needs` is checked before the body is read. Other options go to drf-spectacular's `extend_schema`.
    """

    def decorate(method: Handler) -> Handler:
        @wraps(method)
        def handle(view: ApiView, request: Request, **arguments: Any) -> HttpResponseBase:
            if needs:
                view.actor.require(needs)
            if query:
                arguments["query"] = view.parser_for(query)(_single_values(request))
            if request.method in ("POST", "PUT"):
                view.sent = read_json(request._request)
                fields = view.parser_for(body or Body)(view.sent)
                arguments |= {"body": fields} if body else {}
            result = method(view, **arguments)
            if isinstance(result, HttpResponseBase):
                return result
            return HttpResponse(status=204) if 204 in replies else Response(result, next(iter(replies)))

        parameters = [*described.pop("parameters", ()), *([query] if query else [])]
        responses = replies | schema.problem_replies(has_body=method.__name__ in ("post", "put"))
        describe = extend_schema(summary=summary, request=body, responses=responses, parameters=parameters, **described)
        return describe(handle)

    return decorate


def changes(summary: str, **options: Any) -> Callable[[Handler], Handler]:
    """`route` for a POST that changes something. The method returns `Done`, and the view's `reply` words it."""

    def decorate(method: Handler) -> Handler:
        @wraps(method)
        def handle(view: ApiView, **arguments: Any) -> Response:
            done = once(view.request._request, view.sent, view.actor, lambda: method(view, **arguments))
            headers = {"Idempotent-Replayed": "true"} if done.is_repeat else None
            return Response(view.reply(done, arguments.get("body", {})), done.status, headers=headers)

        return route(summary, parameters=[schema.IDEMPOTENCY_KEY], **options)(handle)

    return decorate


def _single_values(request: Request) -> dict[str, str]:
    for name, values in request.query_params.lists():
        if len(values) > 1:
            raise Invalid.at(name[:100], "appears twice in the query.")
    return {name: value for name, value in request.query_params.dict().items() if value}
