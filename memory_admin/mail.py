"""Mail that a page sends. A thread delivers it, so a slow server holds up no request and no link enters the broker."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from django.core.mail import EmailMessage

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 3


def send_unseen(compose: Callable[[], EmailMessage]) -> None:
    """Returns before the message is even written, so that the time of the reply does not tell whether there is one."""
    Thread(target=_deliver, args=[compose, Event()], name="mail", daemon=True).start()


def send_promptly(subject: str, text: str, to: str) -> bool:
    """Whether the server took the message within a few seconds. If not, it may still arrive."""
    taken = Event()
    sender = Thread(
        target=_deliver, args=[lambda: EmailMessage(subject, text, to=[to]), taken], name="mail", daemon=True
    )
    sender.start()
    sender.join(PATIENCE_SECONDS)
    return taken.is_set()


def _deliver(compose: Callable[[], EmailMessage], taken: Event) -> None:
    try:
        compose().send()
    except (OSError, ValueError) as error:
        logger.error("A message could not be mailed: %s", type(error).__name__)
    else:
        taken.set()
