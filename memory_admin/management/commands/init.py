import os
import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.validators import validate_email

from memory_admin.accounts.actions import add_member
from memory_admin.accounts.models import User
from memory_admin.management.base import ProductCommand
from memory_admin.setup import check_slug, create_installation, create_workspace
from records.permissions import MemberRole
from records.validation import clean_name

PASSWORD_VARIABLE = "MEMORY_ADMIN_ADMIN_PASSWORD"


class Command(ProductCommand):
    help = "Creates the home, its secrets, the schema and a workspace. Safe to repeat."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", required=True, metavar="SLUG")
        parser.add_argument("--name", default="", help="the workspace's name; by default made from the slug")
        parser.add_argument("--admin", metavar="EMAIL", help=f"asks for a password, or reads {PASSWORD_VARIABLE}")

    def handle(self, *, workspace: str, name: str, admin: str | None, **_: Any) -> None:
        check_slug(workspace)
        name = clean_name("--name", name, required=False)
        try:
            if admin:
                validate_email(admin)
            create_installation()
            is_new_user = admin and not User.objects.filter(email__iexact=admin).exists()
            password = self.password_for(admin) if admin and is_new_user else None
        except ValidationError as error:
            raise CommandError(f"--admin: {' '.join(error.messages)}") from None
        created = create_workspace(workspace, name)
        if admin:
            add_member(created, admin, MemberRole.ADMINISTRATOR, password=password)
        self.stdout.write(f"Workspace {created.slug} is ready in {settings.HOME}. Start it with: memory-admin serve")
        if not created.memberships.exists():
            self.stdout.write(
                "Nobody can sign in to it yet. To add an administrator, run this again with --admin EMAIL."
            )

    def password_for(self, email: str) -> str:
        password = os.environ.get(PASSWORD_VARIABLE)
        if not password:
            if not sys.stdin.isatty():
                raise CommandError(f"There is no terminal to ask for a password. Set {PASSWORD_VARIABLE}.")
            password = getpass(f"Password for {email}: ")
            if password != getpass("The same again: "):
                raise CommandError("The two passwords differ.")
        validate_password(password, User(email=email))
        return password
