"""Mail to the privacy officers as a request's due date nears. It names requests, and never a customer."""

import logging
from datetime import date, timedelta

from django.conf import settings
from django.core.cache import cache
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone

from memory_admin.accounts.models import Membership
from memory_admin.addresses import address_in
from records.jobs import resuming_task
from records.models import Workspace
from records.permissions import MemberRole
from retention.requests.clock import note_reminded
from retention.requests.lookup import awaiting_reminder

logger = logging.getLogger(__name__)

PAGES = {"erasure": "requests:detail", "access": "requests:access"}
TASK = "memory_admin.send_reminders"
LEASE = timedelta(minutes=10)  # keeps two workers from sending the same mail, and spaces the tries after a failure


@resuming_task(TASK)
def send_reminders() -> None:
    if not settings.EMAIL_URL:
        return
    for workspace in Workspace.objects.all():
        today, lease = timezone.localdate(timezone=workspace.zone), f"reminding:{workspace.id}"
        if awaiting_reminder(workspace, today) and cache.add(lease, True, LEASE.total_seconds()):
            try:
                _remind(workspace, today)
            except OSError as error:
                logger.warning("Reminders could not be sent (%s), and will be tried again.", type(error).__name__)
            else:
                cache.delete(lease)


def _remind(workspace: Workspace, today: date) -> None:
    """Sends first and notes it afterwards: a crash between the two repeats a reminder rather than losing it."""
    requests, recipients = awaiting_reminder(workspace, today), _recipients(workspace)
    if not (requests and recipients):
        return
    late = sum(each.due_on < today for each in requests)
    count, state = (late, "overdue") if late else (len(requests), "due soon")
    subject = f"[Memory Admin] {count} privacy request{'s are' if count > 1 else ' is'} {state} in {workspace.name}"
    links = [(each, address_in(workspace.slug, PAGES[each.KIND], each.id)) for each in requests]
    context = {"requests": links, "workspace": workspace, "today": today, "site": settings.PUBLIC_URL}
    send_mail(subject, render_to_string("requests/reminder.txt", context), None, recipients)
    note_reminded(workspace, requests, today)


def _recipients(workspace: Workspace) -> list[str]:
    """The administrators stand in where there is no privacy officer."""
    members = Membership.objects.filter(workspace=workspace, user__is_active=True).order_by("id")
    addresses = members.values_list("user__email", flat=True)
    return list(addresses.filter(role=MemberRole.PRIVACY_OFFICER) or addresses.filter(role=MemberRole.ADMINISTRATOR))
