"""What has waited too long for a reviewer."""

from datetime import timedelta

from django.utils import timezone

from records.models import ReviewPlan
from records.review import queue, spot_checks


def count_overdue(plan: ReviewPlan) -> dict[str, int]:
    workspace, before = plan.workspace, timezone.now() - timedelta(days=plan.remind_after_days)
    return {
        "candidates": queue.candidates(workspace).filter(created_at__lte=before).count(),
        "stale": queue.stale(workspace).filter(stale_at__lte=before).count(),
        "spot_checks": spot_checks.waiting(workspace).filter(asked_at__lte=before).count(),  # type: ignore[misc]
    }
