from uuid import UUID

from records.actor import Actor
from records.errors import NotFound
from records.rules.permissions import Permission
from retention.models import Policy


def get_policy(actor: Actor, policy_id: UUID) -> Policy:
    actor.require(Permission.INSPECT)
    policy = Policy.objects.filter(workspace=actor.workspace, pk=policy_id).first()
    if policy is None:
        raise NotFound("There is no such policy.")
    return policy
