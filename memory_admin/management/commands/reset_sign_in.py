from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db.models import Q
from django.utils import timezone

from memory_admin.accounts.actions import clean_email
from memory_admin.accounts.links import password_reset_path
from memory_admin.accounts.models import Invitation, Membership
from memory_admin.accounts.sign_in import issue_password_reset, reset_second_factor
from memory_admin.management.base import ProductCommand
from records.actor import Actor


class Command(ProductCommand):
    help = "Prints a link with which a member who is locked out chooses a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--two-step", action="store_true", help="also turn off their two-step sign-in")

    def handle(self, *, email: str, two_step: bool, **_: Any) -> None:
        theirs = Membership.past_and_present.filter(user__email=clean_email(email))
        invited_to = Invitation.objects.filter(email=clean_email(email), expires_at__gt=timezone.now())
        membership = theirs.filter(Q(left_at=None) | Q(workspace__in=invited_to.values("workspace"))).first()
        if not membership:
            raise CommandError(f"No workspace has a member {email}. Someone who was removed needs an invitation first.")
        actor = Actor.system(membership.workspace)
        if two_step:  # first, since it ends the links that were made before it
            reset_second_factor(membership.user_id, actor=actor)
        key = issue_password_reset(membership.user_id, actor=actor)
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + password_reset_path(key))
