"""The cast, with the people who use the dashboard."""

from django.test import Client

from memory_admin.accounts.actions import add_member
from memory_admin.accounts.actors import actor_for_member
from tests.cast import Cast


class Scene(Cast):
    """Each role has one member, ROLE@SLUG.example, who joins when first asked for."""

    def member(self, role="administrator"):
        return add_member(self.workspace, f"{role}@{self.workspace.slug}.example", role)

    def actor(self, role="administrator"):
        return actor_for_member(self.member(role))

    def client(self, role="administrator"):
        """Django's test client, signed in."""
        client = Client()
        client.force_login(self.member(role).user)
        return client
