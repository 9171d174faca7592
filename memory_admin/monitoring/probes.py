"""What probes and scrapers ask for. They call a process by its own address, over plain HTTP."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import add_never_cache_headers

from memory_admin.monitoring.metrics import metrics
from memory_admin.monitoring.requests import Handler
from memory_admin.monitoring.services import check_services


def answer_probes(get_response: Handler) -> Handler:
    """Django middleware, ahead of the check of the host and the redirect to HTTPS."""
    views = {"/readyz": ready, "/metrics": metrics}

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info not in views:
            return get_response(request)
        response = views[request.path_info](request)
        add_never_cache_headers(response)
        return response

    return middleware


def ready(request: HttpRequest) -> HttpResponse:
    """Only the database decides: without the others, agents can still write and recall."""
    up = check_services()
    status = "ok" if all(up.values()) else "degraded" if up["database"] else "unavailable"
    checks = {name: "ok" if is_up else "down" for name, is_up in up.items()}
    return JsonResponse({"status": status, "checks": checks}, status=200 if up["database"] else 503)
