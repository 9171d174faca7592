"""What every route shares. A view names its input and replies with `route` or `changes`, and calls an action.

class CloseCase(ApiView):
    @changes("Close a case", body=CaseName, replies={200: ClosedCaseReply}, needs=Permission.CLOSE_CASES)
    def post(self, body: Fields) -> Done:
        return Done(200, {"ended": close_case(body["customer"], body["case"], actor=self.actor)})
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.signals import got_request_exception
from django.http import HttpRequest, HttpResponse
from django.utils.decorators import method_decorator
from django.views import View
from django.views.decorators.csrf import csrf_exempt

from memory_admin.api.admission import admit, bearer_secret
from memory_admin.api.binding import bound, keep_to_customer
from memory_admin.api.idempotency import Done, once
from memory_admin.api.inputs import Body, Query
from memory_admin.api.looks import log_reply
from memory_admin.api.problems import MethodNotAllowed, as_problem, problem_response
from memory_admin.api.shapes import Reply
from memory_admin.api.wire import encode, read_json
from records.actor import Actor
from records.audit.refusals import count_refusal
from records.errors import Forbidden, Invalid, Problem
from records.permissions import Permission
from records.reads import is_logged

__all__ = ["ApiView", "Done", "Fields", "changes", "route"]

Fields = dict[str, Any]
Handler = Callable[..., Any]


@dataclass(frozen=True)
class Route:
    """A view's method. It gets `body`, `query` and the path's parts, and returns what the reply is made from."""

    handler: Handler
    summary: str
    replies: dict[int, type[Reply] | type[dict[str, Any]] | None]  # `dict` is a document with a format of its own
    body: type[Body] | None = None
    query: type[Query] | None = None
    needs: Permission | tuple[Permission, ...] = ()  # checked before the body is read
    is_public: bool = False
    is_change: bool = False

    def respond(self, status: int, result: Any, on_shown: Callable[[Any], None] | None = None) -> HttpResponse:
        reply = self.replies[status]
        if reply is None:
            return HttpResponse(status=status)
        shown = reply.render(result) if issubclass(reply, Reply) else result
        if on_shown:
            on_shown(shown)
        return HttpResponse(encode(shown), "application/json", status)


def route(summary: str, **options: Any) -> Callable[[Handler], Any]:
    """For a read, a PUT or a DELETE. The options are the fields of `Route`."""
    return partial(Route, summary=summary, **options)


def changes(summary: str, **options: Any) -> Callable[[Handler], Any]:
    """`route` for a POST that changes something. The method returns `Done`, and the view's `reply` words it."""
    return route(summary, is_change=True, **options)


@method_decorator([csrf_exempt, login_not_required], name="dispatch")
class ApiView(View):
    http_method_names = ["get", "post", "put", "delete"]
    view_is_async = False
    is_a_look = True  # whether what it gives an operator key goes into the read log

    actor: Actor
    secret: str
    sent: Any = None  # the body, before validation

    @classmethod
    def routes(cls) -> dict[str, Route]:
        return {method.upper(): getattr(cls, method) for method in cls.http_method_names if hasattr(cls, method)}

    def prepared(self, body: Fields) -> AbstractContextManager[None]:
        """For work that a `changes` route can do before the lock, which an `Idempotency-Key` takes early."""
        return nullcontext()

    def reply(self, done: Done, body: Fields) -> Any:
        """What a `changes` route's reply is made from, for the first request and for a repeat."""
        return done.facts

    def dispatch(self, request: HttpRequest, *args: Any, **path_parts: Any) -> HttpResponse:
        routes = self.routes()
        try:
            if request.method not in routes:
                raise MethodNotAllowed(f"This route takes {' and '.join(routes)}.")
            response = self._answer(routes[request.method], path_parts)
        except Exception as error:
            if not isinstance(error, Problem):
                got_request_exception.send(sender=None, request=request)
            response = problem_response(as_problem(error))
        response["Allow"], response["Cache-Control"] = ", ".join(routes), "no-store"
        return response

    def _answer(self, route: Route, path_parts: Fields) -> HttpResponse:
        if route.is_public:
            return self._serve(route, path_parts)
        self.secret = bearer_secret(self.request.headers.get("Authorization", ""))
        caller = admit(self.secret)
        try:
            self.actor = bound(caller, self.request)
            return self._serve(route, path_parts)
        except Forbidden as refusal:
            assert caller.id
            count_refusal(caller.workspace.id, caller.kind, caller.id, refusal.code)
            raise

    def _serve(self, route: Route, path_parts: Fields) -> HttpResponse:
        for permission in route.needs if isinstance(route.needs, tuple) else [route.needs]:
            self.actor.require(permission)
        arguments = path_parts | self._inputs(route)
        if not route.is_public and self.actor.only_customer:
            keep_to_customer(self.actor, self.request, arguments, route.body or route.query)
        act = partial(route.handler, self, **arguments)
        if not route.is_change:
            is_look = self.is_a_look and self.request.method in ("GET", "POST") and not route.is_public
            named = arguments.get("query", {}).get("customer", "")
            log = partial(log_reply, customer=named, actor=self.actor) if is_look and is_logged(self.actor) else None
            return route.respond(next(iter(route.replies)), act(), log)
        with self.prepared(arguments.get("body", {})):
            done = once(self.request, self.sent, self.actor, act)
        response = route.respond(done.status, self.reply(done, arguments.get("body", {})))
        if done.is_repeat:
            response["Idempotent-Replayed"] = "true"
        return response

    def _inputs(self, route: Route) -> Fields:
        inputs = {}
        if route.query:
            inputs["query"] = route.query.parse(_single_values(self.request), self.actor.workspace.zone)
        if self.request.method in ("POST", "PUT"):
            self.sent = read_json(self.request)
            body = (route.body or Body).parse(self.sent, self.actor.workspace.zone)
            inputs |= {"body": body} if route.body else {}
        return inputs


def _single_values(request: HttpRequest) -> dict[str, str]:
    for name, values in request.GET.lists():
        if len(values) > 1:
            raise Invalid.at(name[:100], "appears twice in the query.")
    return {name: values[0] for name, values in request.GET.lists() if values[0]}
