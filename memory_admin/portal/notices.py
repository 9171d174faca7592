"""Mail to a requester, in their language, as their request moves on."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone, translation

from records.jobs import resuming_task
from retention.models.requester import Recipient
from retention.requests import notices
from retention.requests.notices import Notice

logger = logging.getLogger(__name__)


@resuming_task(notices.TASK)
def send_notices() -> None:
    recipients = list(Recipient.objects.select_related("workspace", "access", "erasure__answered_by"))
    for recipient in recipients:
        if not (settings.EMAIL_URL and _send_all(recipient)):
            notices.give_up_if_late(recipient, timezone.now())
    notices.purge_dropped(recipients)


def _send_all(recipient: Recipient) -> bool:
    """Sends first and notes it afterwards: a crash between the two repeats a notice rather than losing it."""
    while (notice := notices.next_notice(recipient)) and notices.claim(recipient, timezone.now()):
        try:
            send_mail(*_compose(recipient, notice), None, [recipient.address])
        except (OSError, ValueError) as error:
            logger.warning("A notice could not be sent (%s), and will be tried again.", type(error).__name__)
            return False
        notices.note_sent(recipient, notice)
    return True


def _compose(recipient: Recipient, notice: Notice) -> tuple[str, str]:
    request, name = recipient.request, " ".join(recipient.workspace.name.split())
    with translation.override(recipient.language):
        subject = translation.gettext("Your request %(reference)s to %(name)s")
        text = render_to_string("portal/notice.txt", {"request": request, "notice": notice, "name": name})
    return subject % {"reference": request.reference, "name": name}, text.strip() + "\n"
