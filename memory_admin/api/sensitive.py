"""Sensitive kinds: the workspace's choice for each, and a reviewer's labels."""

from uuid import UUID

from django.urls import path

from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import MAX_ITEMS, Body
from memory_admin.api.representations import RecordReply
from memory_admin.api.shapes import Reply, about
from records.errors import NotFound
from records.permissions import Permission
from records.sensitive.choices import set_sensitive_actions
from records.sensitive.relabel import set_labels
from records.vocabulary import Sensitive
from records.writing.labels import KindAction, actions

MANAGE = Permission.MANAGE_POLICIES


class KindChoice(Body):
    action: KindAction = about("`review` holds a customer's, a tool's or a model's write. `refuse` stops anyone's.")


class KindReply(Reply):
    kind: Sensitive
    action: KindAction


class KindsReply(Reply):
    results: list[KindReply]


class RecordLabels(Body):
    sensitive: list[Sensitive] = about("All of its labels. An empty list removes them.", max_length=MAX_ITEMS)


class Kinds(ApiView):
    @route("List the choices for sensitive kinds", replies={200: KindsReply}, needs=MANAGE)
    def get(self) -> Fields:
        chosen = actions(self.actor.workspace.sensitive_actions)
        return {"results": [{"kind": kind, "action": action} for kind, action in chosen.items()]}


class OneKind(ApiView):
    @route("Allow, review or refuse a sensitive kind", body=KindChoice, replies={200: KindReply}, needs=MANAGE)
    def put(self, kind: str, body: Fields) -> Fields:
        """It applies to later writes. Stored records stay."""
        if kind not in Sensitive.values:
            raise NotFound(f"There is no such kind. The kinds are {', '.join(Sensitive.values)}.")
        set_sensitive_actions({kind: body["action"]}, actor=self.actor)
        return {"kind": kind, **body}


class Labels(ApiView):
    @route("Set a record's labels", body=RecordLabels, replies={200: RecordReply}, needs=Permission.REVIEW)
    def put(self, id: UUID, body: Fields) -> object:
        """A new label also goes to its other versions, and to what was made from them."""
        return set_labels(id, body["sensitive"], actor=self.actor)


urlpatterns = [
    path("sensitive", Kinds.as_view()),
    path("sensitive/<str:kind>", OneKind.as_view()),
    path("records/<uuid:id>/sensitive", Labels.as_view()),
]
