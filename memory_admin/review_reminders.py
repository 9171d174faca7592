"""One mail and one webhook message a day while something has waited too long for review. They hold only counts."""

import logging
from datetime import date, timedelta

from django.conf import settings
from django.core.cache import cache
from django.core.mail import send_mail
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.utils import timezone

from memory_admin.accounts.models import Membership
from memory_admin.addresses import address_in
from records.actor import Actor
from records.change import Change, change
from records.jobs import resuming_task
from records.models import Announcement, ReviewPlan, Workspace
from records.outbox import announce_to_all
from records.permissions import ROLE_PERMISSIONS, MemberRole, Permission
from records.review.overdue import count_overdue
from records.review.plan import plan_of
from retention.connectors.announcements import has_subscriber

logger = logging.getLogger(__name__)

FROM_HOUR = 8  # in the workspace's zone, so that a chat channel is not told at midnight
LEASE = timedelta(minutes=10)  # keeps two workers from sending the same mail, and spaces the tries after a failure
NOUNS = {"candidates": "candidate", "stale": "stale record", "spot_checks": "spot check"}


@resuming_task("memory_admin.remind_reviewers")
def remind_reviewers() -> None:
    for workspace in Workspace.objects.all():
        now = timezone.localtime(timezone=workspace.zone)
        if now.hour >= FROM_HOUR:
            _announce(workspace, now.date())
            _mail(workspace, now.date())


def _announce(workspace: Workspace, today: date) -> None:
    plan = plan_of(workspace)
    if plan.announced_on == today or not has_subscriber(workspace, Announcement.Kind.OVERDUE):
        return
    if any((counts := count_overdue(plan)).values()):
        with change(Actor.system(workspace)) as tx:
            if _note(tx, "announced_on", today):
                text = f"{summary(plan, counts)} {_link(workspace)}".strip()
                announce_to_all(tx, Announcement.Kind.OVERDUE, text=text, days=plan.remind_after_days, **counts)


def _mail(workspace: Workspace, today: date) -> None:
    """Sends first and notes it afterwards: a crash between the two repeats a reminder rather than losing it."""
    plan = plan_of(workspace)
    if not settings.EMAIL_URL or plan.mailed_on == today or not (recipients := _recipients(workspace)):
        return
    counts = count_overdue(plan)
    if not any(counts.values()) or not cache.add(f"reminding-reviewers:{workspace.id}", True, LEASE.total_seconds()):
        return
    text = render_to_string("review/reminder.txt", {"summary": summary(plan, counts), "link": _link(workspace)})
    try:
        send_mail(f"[Memory Admin] Review is waiting in {workspace.name}", text, None, recipients)
    except OSError as error:
        logger.warning("Reviewers could not be reminded (%s). It will be tried again.", type(error).__name__)
        return
    with change(Actor.system(workspace)) as tx:
        _note(tx, "mailed_on", today)


def _note(tx: Change, column: str, today: date) -> bool:
    """False if another worker was first."""
    plan = plan_of(tx.workspace)
    if getattr(plan, column) == today:
        return False
    setattr(plan, column, today)
    plan.save()
    tx.audit("review.reminded", by="mail" if column == "mailed_on" else "webhook")
    return True


def summary(plan: ReviewPlan, counts: dict[str, int]) -> str:
    listed = ", ".join(f"{count:,} {NOUNS[name]}{pluralize(count)}" for name, count in counts.items() if count)
    days = plan.remind_after_days
    return f"Waiting for review in {plan.workspace.slug} for over {days} day{pluralize(days)}: {listed}."


def _link(workspace: Workspace) -> str:
    return settings.PUBLIC_URL + address_in(workspace.slug, "review:index") if settings.PUBLIC_URL else ""


def _recipients(workspace: Workspace) -> list[str]:
    roles = [role for role in MemberRole if Permission.REVIEW in ROLE_PERMISSIONS[role]]
    members = Membership.objects.filter(workspace=workspace, role__in=roles, user__is_active=True)
    return list(members.filter(user__wants_review_mail=True).order_by("id").values_list("user__email", flat=True))
