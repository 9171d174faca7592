"""Prometheus metrics: counts and times, labelled by workspace or by a route's pattern."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

from django.conf import settings
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from redis import RedisError

from memory_admin.api.problems import problem_response
from memory_admin.monitoring.services import check_services
from memory_admin.monitoring.traffic import BUCKETS, redis_client, traffic
from records.errors import NotFound, Unauthenticated
from records.models import Workspace
from records.review import queue
from retention.connectors.status import failing_connectors
from retention.expiry.sweep_health import sweep_health
from retention.models.erasure import ErasureRequest
from retention.requests.lookup import count_open

OF_EACH_WORKSPACE = {
    "review_candidates": "Candidates that wait for a reviewer.",
    "review_oldest_candidate_age_seconds": "How long the oldest candidate has waited; 0 if none waits.",
    "review_stale_records": "Stale records that wait to be confirmed or replaced.",
    "privacy_requests_open": "Erasure and access requests that are not closed.",
    "privacy_requests_overdue": "Open requests that are past their due date.",
    "erasures_failing": "Approved erasures whose last attempt failed.",
    "connectors_failing": "Connectors whose last call failed.",
    "sweep_late": "1 if a sweep is more than 15 minutes late or stalled.",
    "sweep_failed": "1 if the last sweep did not finish.",
    "sweep_paused": "1 if sweeps wait for an administrator after a restore.",
    "sweep_last_completed_timestamp_seconds": "When the last complete sweep ended; 0 if none has.",
}


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return problem_response(NotFound("Metrics are off. Set MEMORY_ADMIN_METRICS_TOKEN."))
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return problem_response(Unauthenticated("Send the metrics token as `Authorization: Bearer TOKEN`."))
    return HttpResponse(generate_latest(_Installation()), CONTENT_TYPE_PLAIN_0_0_4)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        """What a service that is down would have told is left out, not reported as zero."""
        up = check_services()
        services = GaugeMetricFamily("memory_admin_service_up", "1 if the service answers.", labels=["service"])
        for name, is_up in up.items():
            services.add_metric([name], is_up)
        yield services
        if up["database"]:
            yield from _workspaces()
        with suppress(RedisError):
            if up.get("redis", True):
                yield from _requests()
            if up.get("redis"):
                waiting: Any = redis_client().llen("celery")
                yield GaugeMetricFamily("memory_admin_jobs_waiting", "Jobs that no worker has taken yet.", waiting)


def _workspaces() -> Iterator[Metric]:
    figures = {workspace.slug: _figures_of(workspace) for workspace in Workspace.objects.order_by("slug")}
    for name, meaning in OF_EACH_WORKSPACE.items():
        family = GaugeMetricFamily(f"memory_admin_{name}", meaning, labels=["workspace"])
        for slug, values in figures.items():
            family.add_metric([slug], values[name])
        yield family


def _figures_of(workspace: Workspace) -> dict[str, float]:
    now, sweeps = timezone.now(), sweep_health(workspace)
    candidates = queue.candidates(workspace).aggregate(count=Count("id"), oldest=Min("created_at"))
    swept_at = sweeps.last_completed.finished_at if sweeps.last_completed else None
    open_erasures = ErasureRequest.objects.filter(workspace=workspace, closed_at=None)
    return {
        "review_candidates": candidates["count"],
        "review_oldest_candidate_age_seconds": (now - (candidates["oldest"] or now)).total_seconds(),
        "review_stale_records": queue.stale(workspace).count(),
        "privacy_requests_open": count_open(workspace),
        "privacy_requests_overdue": count_open(workspace, timezone.localdate(timezone=workspace.zone)),
        "erasures_failing": open_erasures.exclude(error="").count(),
        "connectors_failing": len(failing_connectors(workspace)),
        "sweep_late": sweeps.late,
        "sweep_failed": sweeps.failed,
        "sweep_paused": sweeps.paused,
        "sweep_last_completed_timestamp_seconds": swept_at.timestamp() if swept_at else 0,
    }


def _requests() -> Iterator[Metric]:
    totals, labels = traffic.totals(), ["route", "method"]
    counts = CounterMetricFamily("memory_admin_http_requests", "Requests answered.", labels=[*labels, "status"])
    times = HistogramMetricFamily("memory_admin_http_request_duration_seconds", "Time to answer.", labels=labels)
    for (kind, route, method, status), total in sorted(totals.items()):
        if kind == "status":
            counts.add_metric([route, method, str(status)], total)
        elif kind == "microseconds":
            within = accumulate(totals["bucket", route, method, index] for index in range(len(BUCKETS)))
            buckets = list(zip(map(floatToGoString, BUCKETS), within, strict=True))
            times.add_metric([route, method], buckets, total / 1e6)
    yield from (counts, times)
