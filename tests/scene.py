"""The cast, with the people who use the dashboard."""

from django.test import Client

from memory_admin.accounts.actions import add_member
from memory_admin.accounts.actors import actor_for_member
from memory_admin.addresses import address_in, home_of
from memory_admin.dashboard.urls import AREAS
from tests.cast import Cast


class Tab(Client):
    """Django's test client, signed in. It opens a dashboard's address that names no workspace in its own."""

    def __init__(self, workspace, user, **options):
        super().__init__(**options)
        self.home = home_of(workspace.slug)
        self.force_login(user)

    def request(self, **request):
        if request["PATH_INFO"].split("/")[1] in ("", "checklist", *AREAS):
            request["PATH_INFO"] = self.home + request["PATH_INFO"][1:]
        return super().request(**request)


class Scene(Cast):
    """Each role has one member, ROLE@SLUG.example, who joins when first asked for."""

    def member(self, role="administrator"):
        return add_member(self.workspace, f"{role}@{self.workspace.slug}.example", role)

    def actor(self, role="administrator"):
        return actor_for_member(self.member(role))

    def client(self, role="administrator"):
        return Tab(self.workspace, self.member(role).user)

    def url(self, name, *args):
        """A page's whole address, as redirects and links give it."""
        return address_in(self.workspace.slug, name, *args)
